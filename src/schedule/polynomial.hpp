#pragma once

// Schedules are chosen by how each index depends on the grid. `$in->[$x - 1][$y]` and `$in->[($x - 1) * $w +
// $y]` are alike once both are polynomials: a pitch times x, plus y, less the pitch.

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "src/analysis/call_shape.hpp"
#include "src/analysis/liveness.hpp"
#include "src/ir/ir.hpp"

namespace percuda::schedule {

// An extent of an array, or else a variable.
struct Atom {
  std::optional<ir::ArrayId> array;
  std::size_t position = 0;  // The axis, or the variable's number.

  static Atom of(ir::VariableId variable) { return {std::nullopt, ir::index_of(variable)}; }
  auto operator<=>(const Atom&) const = default;
};

class Polynomial {
 public:
  using Terms = std::map<std::vector<Atom>, std::int64_t>;

  Polynomial() = default;
  explicit Polynomial(std::int64_t constant) { add({}, constant); }
  explicit Polynomial(Atom atom) { add({atom}, 1); }
  explicit Polynomial(ir::VariableId variable) : Polynomial(Atom::of(variable)) {}

  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator*(const Polynomial& other) const;
  Polynomial operator-(const Polynomial& other) const { return *this + other * -1; }
  Polynomial operator+(std::int64_t amount) const { return *this + Polynomial(amount); }
  Polynomial operator*(std::int64_t factor) const { return *this * Polynomial(factor); }
  bool operator==(const Polynomial&) const = default;

  const Terms& terms() const { return terms_; }
  std::int64_t constant_term() const;
  std::optional<std::int64_t> as_constant() const;
  // What multiplies the variable: how far one step of it goes, if the polynomial is linear in it.
  Polynomial stride(ir::VariableId variable) const;
  bool depends_on(ir::VariableId variable) const { return stride(variable) != Polynomial(); }
  Polynomial with(Atom atom, const Polynomial& value) const;
  Polynomial with(ir::VariableId variable, const Polynomial& value) const {
    return with(Atom::of(variable), value);
  }
  // In I64.
  ir::ExprPtr to_expr(const ir::Kernel& kernel) const;

 private:
  void add(const std::vector<Atom>& product, std::int64_t factor);

  Terms terms_;  // Each product is sorted, and no factor is zero.
};

// Nothing unless the integer is a small polynomial in extents and the `fixed` variables.
std::optional<Polynomial> polynomial_of(const ir::Kernel& kernel, const ir::VariableSet& fixed,
                                        const ir::Expr& integer);

// An element of one of the call's arrays.
struct Place {
  ir::ArrayId array;
  Polynomial offset;  // From the array's first element.
  bool operator==(const Place&) const = default;
};

std::optional<Place> place_of(const ir::Kernel& kernel, const ir::VariableSet& fixed, const ir::Expr& row,
                              const ir::Expr& index);

// The values of atoms in one call. A counter is zero until it is set.
class Values {
 public:
  Values(const ir::Kernel& kernel, const ir::CallShape& call);

  const ir::CallShape& call() const { return *call_; }
  void set(ir::VariableId counter, Int128 value) { variables_[ir::index_of(counter)] = value; }
  Int128 of(const Polynomial& polynomial) const;
  // The least and the greatest over a box of counters. It must be linear in each.
  ir::Range over(const Polynomial& polynomial, const std::map<ir::VariableId, ir::Range>& box) const;
  Int128 size_of(ir::ArrayId array) const;

 private:
  const ir::CallShape* call_;
  std::map<std::size_t, Int128> variables_;
};

}  // namespace percuda::schedule
