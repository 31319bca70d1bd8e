#pragma once

#include <functional>
#include <set>

#include "src/schedule/walks.hpp"

namespace percuda::schedule {

// Whether the statement has a check, and compares an integer that `matters` and is no constant. What follows
// may then rely on it to keep a subscript in range.
bool may_check_subscript(const ir::Stmt& stmt, const std::function<bool(const ir::ExprPtr&)>& matters);

// Moves what no earlier trip affects from the walk's `trip` to its `ahead`, and gives the variables that
// bring the values back. `fixed` are those that the trip does not change, and the counter; `live` are those
// that are read after it, in the next trip too. No load of the `unsettled` arrays is moved.
std::vector<ir::VariableId> take_terms(ir::Kernel& kernel, const ir::VariableSet& fixed,
                                       const ir::VariableSet& live, const std::set<ir::ArrayId>& unsettled,
                                       Walk& walk);

}  // namespace percuda::schedule
