#include "src/lower/ndarrays.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "src/lower/lowering.hpp"

namespace percuda::core {
namespace {

constexpr int most_dimensions = 6;

// The conditions here are constants to typing, which drops what they rule out.
ExprPtr has_rank(const ExprPtr& array, std::size_t rank) {
  return make(array->span, Form::HasRank, {array, make_integer(array->span, rank)});
}

// In PDL's order, for an array of that rank.
ExprPtr dimension(ExprPtr array, int rank, int axis) {
  for (int outer = rank - 1; outer > axis; --outer) array = element_at(array, 0);
  return length_of(array);
}

ExprPtr by_rank(const ExprPtr& array, const std::function<ExprPtr(int)>& value) {
  ExprPtr chosen = make_undef(array->span);
  for (int rank = 1; rank <= most_dimensions; ++rank)
    chosen = make(array->span, Form::Choice, {has_rank(array, rank), value(rank), chosen});
  return chosen;
}

ExprPtr element_of(ExprPtr array, std::span<const ExprPtr> indices) {
  for (const ExprPtr& index : indices | std::views::reverse)
    array = make(array->span, Form::Element, {array, index});
  return array;
}

}  // namespace

Ndarrays::Ndarrays(Lowering& all)
    : builder_(all.builder), containers_(all.containers), exceptions_(all.exceptions) {}

Pieces Ndarrays::dimensions(const ExprPtr& array) {
  const ExprPtr extents = containers_.new_array(Pieces{}, array->span);
  for (int rank = 1; rank <= most_dimensions; ++rank) {
    builder_.branch(has_rank(array, rank), builder_.capture([&] {
      for (int axis = 0; axis < rank; ++axis)
        containers_.edit(Edit::How::Push, {extents, dimension(array, rank, axis)}, array->span);
    }));
  }
  return fresh(extents);
}

std::optional<Arm> Ndarrays::method(const std::string& name, const ExprPtr& array, const Pieces& arguments,
                                    Context context) {
  // An index that is out of range is no error that `eval` catches here.
  if (exceptions_.is_caught() ||
      std::ranges::count(arguments, Piece::Kind::Value, &Piece::kind) != std::ssize(arguments))
    return std::nullopt;
  const Span span = array->span;
  Values given;
  for (const Piece& piece : std::span(arguments).subspan(1)) given.push_back(piece.parts[0]);
  const auto giving = [](const ExprPtr& test, const ExprPtr& value) {
    return Arm{test, [=] { return as_pieces({value}); }};
  };
  const ExprPtr is_one = by_rank(array, [&](int) { return make_integer(span, 1); });

  // The product makes an error of an index that is out of range.
  if (name == "at" && !given.empty())
    return giving(has_rank(array, given.size()),
                  operation(Operator::Multiply, element_of(array, given), make_integer(span, 1)));
  if (name == "set" && given.size() > 1) {
    return Arm{
        has_rank(array, given.size() - 1), [=, this] {
          const ExprPtr value = make(span, Form::Wrapped, {array, given.back()});
          builder_.emit(span, Store{element_of(array, std::span(given).first(given.size() - 1)), value});
          return as_pieces({array});
        }};
  }
  const std::optional<Number> axis = given.size() == 1 ? constant_number(*given[0]) : std::nullopt;
  if ((name == "dim" || name == "getdim") && axis && axis->is_integer() && axis->as_integer() >= 0) {
    return giving(is_one, by_rank(array, [&](int rank) {
                    return axis->as_integer() < rank
                               ? dimension(array, rank, static_cast<int>(axis->as_integer()))
                               : make_integer(span, 1);
                  }));
  }
  if (!given.empty()) return std::nullopt;
  if (name == "nelem") {
    return giving(is_one, by_rank(array, [&](int rank) {
                    ExprPtr count = dimension(array, rank, 0);
                    for (int next = 1; next < rank; ++next)
                      count = operation(Operator::Multiply, count, dimension(array, rank, next));
                    return count;
                  }));
  }
  if (name == "dims" && context != Context::Scalar)
    return Arm{is_one, [=, this] { return dimensions(array); }};
  if (name != "dims" && name != "ndims" && name != "getndims") return std::nullopt;
  return giving(is_one, by_rank(array, [&](int rank) { return make_integer(span, rank); }));
}

}  // namespace percuda::core
