#pragma once

// The form of index arithmetic. `$in->[$x - 1][$y]` and `$in->[($x - 1) * $w + $y]` are alike once both are
// polynomials: a pitch times x, plus y, less the pitch.

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// An extent of an array, or else a variable.
struct Atom {
  std::optional<ArrayId> array;
  std::size_t position = 0;  // The axis, or the variable's number.

  static Atom of(VariableId variable) { return {std::nullopt, index_of(variable)}; }
  auto operator<=>(const Atom&) const = default;
};

class Polynomial {
 public:
  using Terms = std::map<std::vector<Atom>, std::int64_t>;

  Polynomial() = default;
  explicit Polynomial(std::int64_t constant) { add({}, constant); }
  explicit Polynomial(Atom atom) { add({atom}, 1); }
  explicit Polynomial(VariableId variable) : Polynomial(Atom::of(variable)) {}

  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator*(const Polynomial& other) const;
  Polynomial operator-(const Polynomial& other) const { return *this + other * -1; }
  Polynomial operator+(std::int64_t amount) const { return *this + Polynomial(amount); }
  Polynomial operator*(std::int64_t factor) const { return *this * Polynomial(factor); }
  auto operator<=>(const Polynomial&) const = default;

  const Terms& terms() const { return terms_; }
  std::int64_t constant_term() const;
  std::optional<std::int64_t> as_constant() const;
  // What multiplies the variable: how far one step of it goes, if the polynomial is linear in it.
  Polynomial stride(VariableId variable) const;
  bool depends_on(VariableId variable) const { return stride(variable) != Polynomial(); }
  Polynomial with(Atom atom, const Polynomial& value) const;
  Polynomial with(VariableId variable, const Polynomial& value) const {
    return with(Atom::of(variable), value);
  }
  bool has_atom(const std::function<bool(Atom)>& test) const;
  // The most atoms in one term.
  std::size_t degree() const;
  // `*this` is the first times the divisor, plus the second, which has no multiple of its leading term.
  std::pair<Polynomial, Polynomial> divided_by(const Polynomial& divisor) const;
  // Whether the product of two such cannot overflow a factor.
  bool is_small() const;
  // In I64.
  ExprPtr to_expr(const Kernel& kernel) const;

 private:
  void add(const std::vector<Atom>& product, std::int64_t factor);

  Terms terms_;  // Each product is sorted, and no factor is zero.
};

}  // namespace percuda::ir
