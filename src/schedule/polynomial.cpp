#include "src/schedule/polynomial.hpp"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <utility>

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"

namespace percuda::schedule {
namespace {

// Small enough that a product of two cannot overflow a factor.
std::optional<Polynomial> if_small(Polynomial polynomial) {
  constexpr std::size_t most_terms = 16;
  constexpr std::size_t most_atoms = 4;
  constexpr std::int64_t greatest_factor = 1 << 28;
  const bool is_small = std::ranges::all_of(polynomial.terms(), [&](const auto& term) {
    return term.first.size() <= most_atoms && std::abs(term.second) <= greatest_factor;
  });
  if (!is_small || polynomial.terms().size() > most_terms) return std::nullopt;
  return polynomial;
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

void Polynomial::add(const std::vector<Atom>& product, std::int64_t factor) {
  std::int64_t& sum = terms_[product];
  sum += factor;
  if (sum == 0) terms_.erase(product);
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
  Polynomial sum = *this;
  for (const auto& [product, factor] : other.terms_) sum.add(product, factor);
  return sum;
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
  Polynomial result;
  for (const auto& [left, left_factor] : terms_) {
    for (const auto& [right, right_factor] : other.terms_) {
      std::vector<Atom> product;
      std::merge(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(product));
      result.add(product, left_factor * right_factor);
    }
  }
  return result;
}

std::int64_t Polynomial::constant_term() const {
  return !terms_.empty() && terms_.begin()->first.empty() ? terms_.begin()->second : 0;
}

std::optional<std::int64_t> Polynomial::as_constant() const {
  if (!terms_.empty() && !terms_.rbegin()->first.empty()) return std::nullopt;
  return constant_term();
}

Polynomial Polynomial::stride(ir::VariableId variable) const {
  Polynomial result;
  for (const auto& [product, factor] : terms_) {
    std::vector<Atom> rest = product;
    const auto found = std::find(rest.begin(), rest.end(), Atom::of(variable));
    if (found == rest.end()) continue;
    rest.erase(found);
    result.add(rest, factor);
  }
  return result;
}

Polynomial Polynomial::with(Atom atom, const Polynomial& value) const {
  Polynomial result;
  for (const auto& [product, factor] : terms_) {
    Polynomial term(factor);
    for (const Atom& each : product) term = term * (each == atom ? value : Polynomial(each));
    result = result + term;
  }
  return result;
}

ir::ExprPtr Polynomial::to_expr(const ir::Kernel& kernel) const {
  constexpr ir::Primitive type = ir::Primitive::I64;
  // What is added comes first.
  std::vector<std::pair<std::vector<Atom>, std::int64_t>> terms(terms_.rbegin(), terms_.rend());
  std::ranges::stable_sort(
      terms, {}, [](const auto& term) { return std::pair(term.second < 0, -std::ssize(term.first)); });
  ir::ExprPtr sum;
  for (const auto& [atoms, signed_factor] : terms) {
    const std::int64_t factor = sum ? std::abs(signed_factor) : signed_factor;
    ir::ExprPtr product = factor == 1 && !atoms.empty() ? nullptr : ir::integer(type, factor);
    for (const auto& [array, position] : atoms) {
      const ir::ExprPtr value = ir::convert(
          type, array ? ir::extent(kernel, ir::whole_array(kernel, *array), static_cast<int>(position))
                      : ir::read(kernel, static_cast<ir::VariableId>(position)));
      product = product ? ir::apply(ir::Op::Multiply, {product, value}) : value;
    }
    sum = sum ? ir::apply(signed_factor < 0 ? ir::Op::Subtract : ir::Op::Add, {sum, product}) : product;
  }
  return sum ? sum : ir::integer(type, 0);
}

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
