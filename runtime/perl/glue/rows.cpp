#include "runtime/perl/glue/rows.hpp"

#include "runtime/perl/glue/failure.hpp"
#include "runtime/perl/glue/scalars.hpp"

namespace percuda::perl {
namespace {

constexpr std::size_t greatest_rank = 32;

}  // namespace

void Sharing::note(const SV* value, const Operand& operand, std::size_t place) {
  const Route& first = routes_.try_emplace(value, Route{operand, place}).first->second;
  const bool same_array = first.operand.array == operand.array;
  if ((same_array && first.place == place) || !(operand.written || first.operand.written)) return;

  const std::string name(operand.name);
  const std::string part = SvTYPE(value) == SVt_PVAV ? "row" : "element";
  if (same_array) {
    fail("alias: the kernel writes " + name + ", which holds one " + part + " in several places",
         "build each row by itself: `[map { [(0) x $columns] } 1 .. $rows]`");
  }
  fail("alias: " + std::string(first.operand.name) + " and " + name + " hold the same " + part +
           ", and the kernel writes one of them",
       "give each its own copy");
}

Rows::Rows(pTHX_ const Operand& operand, Sharing& sharing) : operand_(operand), rows_{operand.array} {
  measure();
  check_row(operand.array, 0, 0);
  sharing.note(as_sv(operand.array), operand, 0);
  for (std::size_t depth = 1; depth < shape_.size(); ++depth) rows_ = descend(aTHX_ depth, sharing);
}

std::string Rows::name_at(std::size_t depth, std::size_t index) const {
  if (depth == 0) return std::string(operand_.name);
  std::string subscripts;
  for (std::size_t axis = depth; axis-- > 0; index /= shape_[axis]) {
    subscripts.insert(0, "[" + std::to_string(index % shape_[axis]) + "]");
  }
  const bool is_reference = operand_.name.starts_with('$');
  return "$" + std::string(operand_.name.substr(1)) + (is_reference ? "->" : "") + subscripts;
}

void Rows::refuse_inner_array(AV* inner, std::size_t index) const {
  check_acyclic(inner, shape_.size(), index);
  refuse_ragged(name_at(shape_.size(), index) + " is an array, but " + name_at(shape_.size(), 0) + " is not");
}

// The shape is that of the first row at each depth.
void Rows::measure() {
  for (AV* row = operand_.array; row;) {
    check_acyclic(row, shape_.size(), 0);
    if (shape_.size() == greatest_rank) {
      fail(name_at(0, 0) + " has more than " + std::to_string(greatest_rank) + " dimensions");
    }
    const std::span<SV*> elements = elements_of(row);
    shape_.push_back(static_cast<std::int64_t>(elements.size()));
    row = elements.empty() ? nullptr : array_behind(elements.front());
  }
}

void Rows::check_row(AV* row, std::size_t depth, std::size_t index) const {
  if (has_active_magic(as_sv(row))) {
    fail(name_at(depth, index) + " is a tied or magical array", "pass a plain copy: `[@$array]`");
  }
  if (operand_.written && SvREADONLY(row)) {
    fail("the kernel writes " + name_at(depth, index) + ", which is read-only");
  }
  const auto length = static_cast<std::int64_t>(elements_of(row).size());
  if (length == shape_[depth]) return;
  check_acyclic(row, depth, index);
  refuse_ragged(name_at(depth, index) + " has length " + std::to_string(length) + ", but " +
                name_at(depth, 0) + " has length " + std::to_string(shape_[depth]));
}

// The rows that are `depth` subscripts deep, from those one above.
std::vector<AV*> Rows::descend(pTHX_ std::size_t depth, Sharing& sharing) const {
  std::vector<AV*> deeper;
  deeper.reserve(rows_.size() * shape_[depth - 1]);
  for (AV* parent : rows_) {
    for (SV* element : elements_of(parent)) {
      const std::size_t index = deeper.size();
      if (element && has_active_magic(element)) fail(name_at(depth, index) + " is tied or magical");
      AV* row = array_behind(element);
      if (!row) {
        refuse_ragged(name_at(depth, index) + " is " + describe(aTHX_ element) + ", but " +
                      name_at(depth, 0) + " is an array");
      }
      check_row(row, depth, index);
      if (may_be_shared(element)) {
        check_acyclic(row, depth, index);
        sharing.note(as_sv(row), operand_, index);
      }
      deeper.push_back(row);
    }
  }
  return deeper;
}

// Throws if `inner` is one of the arrays that lead to its own place.
void Rows::check_acyclic(AV* inner, std::size_t depth, std::size_t index) const {
  std::size_t below = 1;
  for (std::size_t axis = 0; axis < depth; ++axis) below *= shape_[axis];
  AV* ancestor = operand_.array;
  for (std::size_t axis = 0; axis < depth; ++axis) {
    if (ancestor == inner) {
      fail(name_at(0, 0) + " is cyclic: " + name_at(depth, index) + " is an array that contains itself");
    }
    below /= shape_[axis];
    ancestor = array_behind(elements_of(ancestor)[index / below % shape_[axis]]);
  }
}

void Rows::refuse_ragged(const std::string& detail) const {
  fail(name_at(0, 0) + " is ragged: " + detail, "give all its rows one length");
}

}  // namespace percuda::perl
