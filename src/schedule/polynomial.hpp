#pragma once

// Schedules are chosen by how the place of each element depends on the grid.

#include <cstdint>
#include <map>
#include <optional>

#include "src/analysis/call_shape.hpp"
#include "src/analysis/liveness.hpp"
#include "src/analysis/polynomial.hpp"

namespace percuda::schedule {

using ir::Atom;
using ir::Polynomial;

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
