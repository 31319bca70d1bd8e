#pragma once

// A check is a branch, and neither loads nor arithmetic move across one. So a schedule may only note that a
// check has failed, go on with what values it has, and store nothing. The cells then run again as they were
// written, to report the error.

#include "src/ir/ir.hpp"

namespace percuda::schedule {

// Makes each check set the flag where it would fail.
void defer_checks(ir::Block& block, ir::VariableId has_failed);

ir::Stmt leave_unless(const ir::ExprPtr& condition, ir::LabelId label, Span span);

// Whether the statement itself divides integers by what, after a failed check, could be zero.
bool may_divide_by_zero(const ir::Stmt& stmt);

}  // namespace percuda::schedule
