#include "src/schedule/polynomial.hpp"

#include <algorithm>
#include <utility>

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"

namespace percuda::schedule {
namespace {

std::optional<Polynomial> if_small(Polynomial polynomial) {
  return polynomial.is_small() ? std::optional(std::move(polynomial)) : std::nullopt;
}

Polynomial extent_of(const ir::Kernel& kernel, ir::ArrayId array, int axis) {
  if (!kernel[array].comes_with_call()) return Polynomial(kernel[array].shape[axis]);
  return Polynomial(Atom{array, static_cast<std::size_t>(axis)});
}

// A subscript is narrowed to the index type, which changes none that is used.
const ir::Expr& without_narrowing(const ir::Expr& index) {
  return index.is(ir::Op::Convert) && ir::is_integer(index.operands[0]->type) ? *index.operands[0] : index;
}

// A product saturates far beyond any offset, so that sums of them cannot overflow.
Int128 saturated_product(Int128 left, Int128 right) {
  constexpr Int128 limit = Int128{1} << 62;
  return std::clamp(left * std::clamp(right, -limit, limit), -limit, limit);
}

}  // namespace

std::optional<Polynomial> polynomial_of(const ir::Kernel& kernel, const ir::VariableSet& fixed,
                                        const ir::Expr& integer) {
  if (integer.type != ir::Type{ir::Primitive::I32} && integer.type != ir::Type{ir::Primitive::I64}) {
    return std::nullopt;
  }
  if (const auto* known = integer.as<ir::Constant>()) {
    return if_small(
        Polynomial(static_cast<std::int64_t>(std::max<Int128>(known->value.as_integer(), -INT64_MAX))));
  }
  if (const auto* named = integer.as<ir::Read>(); named && fixed.contains(named->variable)) {
    return Polynomial(named->variable);
  }
  if (const auto* extent = integer.as<ir::Extent>(); extent && integer.operands[0]->as<ir::WholeArray>()) {
    return extent_of(kernel, integer.operands[0]->as<ir::WholeArray>()->array, extent->axis);
  }
  if (ir::is_exact_conversion(integer)) return polynomial_of(kernel, fixed, *integer.operands[0]);
  if (!integer.is(ir::Op::Add) && !integer.is(ir::Op::Subtract) && !integer.is(ir::Op::Multiply)) {
    return std::nullopt;
  }
  const std::optional<Polynomial> left = polynomial_of(kernel, fixed, *integer.operands[0]);
  const std::optional<Polynomial> right = left ? polynomial_of(kernel, fixed, *integer.operands[1]) : left;
  if (!right) return std::nullopt;
  if (integer.is(ir::Op::Multiply)) return if_small(*left * *right);
  return if_small(integer.is(ir::Op::Add) ? *left + *right : *left - *right);
}

std::optional<Place> place_of(const ir::Kernel& kernel, const ir::VariableSet& fixed, const ir::Expr& row,
                              const ir::Expr& index) {
  const std::optional<Polynomial> within = polynomial_of(kernel, fixed, without_narrowing(index));
  if (!within) return std::nullopt;
  if (const auto* whole = row.as<ir::WholeArray>(); whole && kernel[whole->array].comes_with_call()) {
    return Place{whole->array, *within};
  }
  const std::optional<Place> outer =
      row.is(ir::Op::Row) ? place_of(kernel, fixed, *row.operands[0], *row.operands[1]) : std::nullopt;
  if (!outer) return std::nullopt;
  const int axis = kernel[outer->array].rank - row.array_type().rank;
  return Place{outer->array, outer->offset * extent_of(kernel, outer->array, axis) + *within};
}

Values::Values(const ir::Kernel& kernel, const ir::CallShape& call) : call_(&call) {
  for (std::size_t at = 0; at < kernel.inputs.size(); ++at) {
    const Scalar& input = call.inputs[at];
    if (input && input->is_integer()) set(kernel.inputs[at].variable, input->as_integer());
  }
}

Int128 Values::of(const Polynomial& polynomial) const {
  const auto value_of = [&](const Atom& atom) -> Int128 {
    if (atom.array) return call_->shapes[ir::index_of(*atom.array)][atom.position];
    const auto found = variables_.find(atom.position);
    return found == variables_.end() ? 0 : found->second;
  };
  Int128 sum = 0;
  for (const auto& [product, factor] : polynomial.terms()) {
    Int128 term = factor;
    for (const Atom& atom : product) term = saturated_product(term, value_of(atom));
    sum += term;
  }
  return sum;
}

ir::Range Values::over(const Polynomial& polynomial, const std::map<ir::VariableId, ir::Range>& box) const {
  Values corner = *this;
  ir::Range all;
  for (unsigned sides = 0; sides < 1U << box.size(); ++sides) {
    unsigned rest = sides;
    for (const auto& [counter, range] : box) {
      corner.set(counter, rest % 2 == 0 ? range.least : range.greatest);
      rest /= 2;
    }
    all = hull(all, ir::Range::just(corner.of(polynomial)));
  }
  return all;
}

Int128 Values::size_of(ir::ArrayId array) const {
  Int128 size = 1;
  for (const std::int64_t extent : call_->shapes[ir::index_of(array)]) size *= extent;
  return size;
}

}  // namespace percuda::schedule
