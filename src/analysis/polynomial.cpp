#include "src/analysis/polynomial.hpp"

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "src/ir/make.hpp"

namespace percuda::ir {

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

Polynomial Polynomial::stride(VariableId variable) const {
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

bool Polynomial::has_atom(const std::function<bool(Atom)>& test) const {
  return std::ranges::any_of(terms_, [&](const auto& term) { return std::ranges::any_of(term.first, test); });
}

std::size_t Polynomial::degree() const {
  std::size_t most = 0;
  for (const auto& [product, factor] : terms_) most = std::max(most, product.size());
  return most;
}

bool Polynomial::is_small() const {
  constexpr std::size_t most_terms = 16;
  constexpr std::size_t most_atoms = 4;
  constexpr std::int64_t greatest_factor = 1 << 28;
  return terms_.size() <= most_terms && degree() <= most_atoms &&
         std::ranges::all_of(terms_,
                             [](const auto& term) { return std::abs(term.second) <= greatest_factor; });
}

std::pair<Polynomial, Polynomial> Polynomial::divided_by(const Polynomial& divisor) const {
  const auto& lead =
      *std::ranges::max_element(divisor.terms_, {}, [](const auto& term) { return term.first.size(); });
  Polynomial quotient;
  for (const auto& [product, factor] : terms_) {
    if (factor % lead.second != 0 || !std::ranges::includes(product, lead.first)) continue;
    std::vector<Atom> rest;
    std::ranges::set_difference(product, lead.first, std::back_inserter(rest));
    quotient.add(rest, factor / lead.second);
  }
  return {quotient, *this - quotient * divisor};
}

ExprPtr Polynomial::to_expr(const Kernel& kernel) const {
  constexpr Primitive type = Primitive::I64;
  // What is added comes first.
  std::vector<std::pair<std::vector<Atom>, std::int64_t>> terms(terms_.rbegin(), terms_.rend());
  std::ranges::stable_sort(
      terms, {}, [](const auto& term) { return std::pair(term.second < 0, -std::ssize(term.first)); });
  ExprPtr sum;
  for (const auto& [atoms, signed_factor] : terms) {
    const std::int64_t factor = sum ? std::abs(signed_factor) : signed_factor;
    ExprPtr product = factor == 1 && !atoms.empty() ? nullptr : integer(type, factor);
    for (const auto& [array, position] : atoms) {
      const ExprPtr value =
          convert(type, array ? extent(kernel, whole_array(kernel, *array), static_cast<int>(position))
                              : read(kernel, static_cast<VariableId>(position)));
      product = product ? apply(Op::Multiply, {product, value}) : value;
    }
    sum = sum ? apply(signed_factor < 0 ? Op::Subtract : Op::Add, {sum, product}) : product;
  }
  return sum ? sum : integer(type, 0);
}

}  // namespace percuda::ir
