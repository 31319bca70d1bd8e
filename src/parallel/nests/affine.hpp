#pragma once

// From the integer expressions of a nest to isl's piecewise affine functions. Whatever stays the same
// throughout the nest becomes a parameter, which the control code computes first.

#include <map>
#include <optional>

#include "src/analysis/liveness.hpp"
#include "src/analysis/symbolic.hpp"
#include "src/parallel/control.hpp"
#include "src/parallel/nests/polyhedra.hpp"

namespace percuda::parallel::nests {

// The iterations in which a condition may hold, and those in which it may fail.
struct Branches {
  isl::set holds;
  isl::set fails;
  bool is_exact;
};

class Affine {
 public:
  // `entry` is the straight code before the nest.
  Affine(ir::Kernel& kernel, Control& control, const Block& entry, const Stmt& nest);

  VariableId add_counter(std::string name);
  // Whether only the counters decide its value: it reads no variable or array that the nest changes.
  bool is_stable(const ExprPtr& expr) const;

  // No term of it has more than one counter.
  std::optional<ir::Polynomial> polynomial_of(const ExprPtr& expr);
  bool has_counter(const ir::Polynomial& polynomial) const;
  // Whether only constants multiply its counters.
  bool is_affine(const ir::Polynomial& polynomial) const;
  ExprPtr to_expr(const ir::Polynomial& polynomial);

  isl::pw_aff value_of(const ir::Polynomial& affine, const Scope& scope);
  std::optional<isl::pw_aff> value_of(const ExprPtr& expr, const Scope& scope);
  Branches branches_of(const ExprPtr& condition, const Scope& scope);
  // Makes a parameter of what the control code can compute.
  VariableId add_parameter(const ExprPtr& value);

 private:
  bool is_counter(ir::Atom atom) const;
  VariableId parameter_for(const std::vector<ir::Atom>& product);
  std::optional<isl::pw_aff> value_of_division(const ir::Expr& expr, const Scope& scope);
  std::optional<isl::set> comparison(const ir::Expr& test, const Scope& scope);

  ir::Kernel& kernel_;
  Control& control_;
  std::set<ArrayId> written_;
  ir::VariableSet changing_;
  ir::VariableSet counters_;
  ir::Definitions definitions_;
  ir::SymbolicEvaluator evaluator_;
  ir::SymbolicEvaluator::Variables values_;
  std::map<std::vector<ir::Atom>, VariableId> parameters_;
};

}  // namespace percuda::parallel::nests
