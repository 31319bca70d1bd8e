#pragma once

// Statements that fold values into a scalar.

#include "src/core/combiner.hpp"
#include "src/loops/counted.hpp"

namespace percuda::loops {

struct Accumulation {
  // Which operands make the result depend on their order.
  enum class Hazard { None, NotANumber, PastExactDoubles };

  Combiner combiner;
  std::vector<ExprPtr> operands;  // What is subtracted is here negated.
  bool use_integer = false;
  Hazard hazard = Hazard::None;

  // The rest is of a branch, such as `if ($v > $best) { $best = $v; $where = $i }`.
  bool takes_ties = false;
  bool holds_place = false;  // As in `$best = $i if $v[$i] > $v[$best]`.
  Variables companions;      // What else it assigns.
  const Block* arm = nullptr;
};

std::optional<Accumulation> as_accumulation(const Stmt& stmt, VariableId variable);

// All that a block does with a variable.
struct Uses {
  std::vector<Accumulation> sites;
  const Stmt* other_assignment = nullptr;
  std::vector<const Stmt*> readers;  // Other than the sites.
};
Uses find_uses(const Block& block, VariableId variable);

// Replaces each site with what `rewrite` appends.
using SiteRewrite = std::function<void(Stmt, const Accumulation&, Block&)>;
void rewrite_sites(Block& block, VariableId variable, const SiteRewrite& rewrite);

// The statement that engines know as an update of `array[0]`.
Stmt fold_into(VariableId array, Combiner combiner, const ExprPtr& value, Span span,
               bool use_integer = false);

// What each trip adds to the variable, if that is always the same and nothing else changes it; else null.
// It is exact only if each of the `terms` is a whole number.
ExprPtr step_of(VariableId variable, const Block& trip, const Invariants& invariants,
                std::vector<ExprPtr>& terms);

}  // namespace percuda::loops
