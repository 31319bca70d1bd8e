#pragma once

#include <optional>
#include <vector>

#include "src/analysis/divergence.hpp"
#include "src/analysis/invariants.hpp"
#include "src/schedule/polynomial.hpp"

namespace percuda::schedule {

// Says where the accesses of a grid's cell lie, through the variables that hold parts of their subscripts.
// The atoms are extents, inputs, counters, and integers that are assigned once and are no polynomials.
class Places {
 public:
  explicit Places(const ir::Kernel& kernel);

  std::optional<Place> of(const ir::ExprPtr& array, const ir::ExprPtr& index) const;
  std::optional<Place> of(const ir::Access& access) const { return of(access.array, access.index); }
  // A subscript or a row in terms of the atoms, or null.
  ir::ExprPtr spelt_out(const ir::ExprPtr& expr) const { return invariants_.lifted_over(expr, kept_); }
  // Whether no other access is a fixed way ahead of it in memory, as the last row of a stencil is.
  bool leads(const Place& place) const;

 private:
  const ir::Kernel& kernel_;
  ir::Invariants invariants_;
  ir::VariableSet atoms_;
  ir::VariableSet kept_;  // Those, and the variables that may be read before they are assigned.
  std::vector<Place> all_;
};

bool mentions_any(const Polynomial& polynomial, const ir::VariableSet& variables);
// How far the place moves from lane to lane, if it does so evenly.
std::optional<Polynomial> stride_in_lanes(const Place& place, const ir::Divergence& lanes);
// Whether vectors can hold its elements as they are stored.
bool has_vector_elements(const ir::Array& array);

}  // namespace percuda::schedule
