#pragma once

// What statements make of a variable, as one expression. It shows a sum or an extreme however it was spelt.

#include <functional>
#include <map>
#include <vector>

#include "src/analysis/dependents.hpp"
#include "src/parallel/shorthand.hpp"

namespace percuda::parallel {

// The values of some variables after a run of statements, in terms of their values before it. The expressions
// are for matching: what cannot be followed is a variable that does not exist.
using Effect = std::map<VariableId, ExprPtr>;

// One for each run that assigns any of the group. `slice` is what depends on `main`, which is among them.
std::vector<Effect> effects_on(const ir::Kernel& kernel, const Block& block, VariableId main,
                               const ir::VariableSet& group, const ir::Dependents& slice);

// The expression, as the statement at `place` would compute it, with the earlier assignments of that block
// put in for the `wanted` variables. It can still be computed there.
ExprPtr expanded_at(const Block& block, std::size_t place, ExprPtr expr,
                    const std::function<bool(VariableId)>& wanted);

// The expression for where a condition within it has that truth.
ExprPtr assuming(const ExprPtr& expr, const ir::Expr& condition, bool truth);
// Whether the two are equal wherever the elements that they read are defined.
bool are_same_if_defined(const ExprPtr& one, const ExprPtr& other);
// The condition under which an effect gives the variable anything but itself. `values` gets each such thing.
ExprPtr when_changed(const ExprPtr& effect, VariableId variable, std::vector<ExprPtr>* values = nullptr);

}  // namespace percuda::parallel
