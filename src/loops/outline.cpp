#include "src/loops/outline.hpp"

#include <algorithm>

#include "src/loops/flow.hpp"

namespace percuda::loops {
namespace {

// Every row of a lent array is there, and no length changes.
void as_grid_code(Block& cell) {
  const Replacement plain_rows = [&](const ExprPtr& node) -> ExprPtr {
    return node->is(Form::ArrayIn) ? replaced(node->operands[0], plain_rows) : nullptr;
  };
  replace_expressions(cell, plain_rows);
  rewrite_statements(cell, [](Stmt stmt, Block& out) {
    if (auto* count = std::get_if<core::Count>(&stmt.node)) count->over = nullptr;
    out.push_back(std::move(stmt));
  });
}

void guard_padding(Block& cell, const Plan& plan, const Variables& padded) {
  rewrite_statements(cell, [&](Stmt stmt, Block& out) {
    const auto* store = stmt.as<core::Store>();
    const auto touch = std::ranges::find_if(plan.footprint.touches, [&](const Touch& one) {
      return store && one.mode != Touch::Mode::Read && one.span == store->element->span &&
             padded.contains(one.path.root);
    });
    ExprPtr is_safe;
    if (touch != plan.footprint.touches.end() && plan.shared.contains(touch->path.root)) {
      is_safe = apply(Operator::GreaterEqual, {store->element->operands[1], integer(0)});
    } else if (touch != plan.footprint.touches.end()) {
      const bool is_number = store->value->as<core::Apply>() && !store->value->is(Operator::Compare);
      if (!is_number) is_safe = apply(Operator::Defined, {store->value});
    }
    if (is_safe) out.push_back(give_up_unless(is_safe, stmt.span));
    out.push_back(std::move(stmt));
  });
}

}  // namespace

core::Kernel outline(const core::Kernel& host, const Plan& plan, Block cell, const Variables& padded) {
  as_grid_code(cell);
  guard_padding(cell, plan, padded);
  core::Kernel kernel{.name = host.name, .span = plan.span, .variables = host.variables};
  kernel.literals = host.literals;
  Variables needed = flow_of(cell).exposed;
  for (const Axis& axis : plan.axes) {
    kernel.axes.push_back(
        {host[axis.number].name.empty() ? "$trip" : host[axis.number].name, {}, axis.number});
    needed.erase(axis.number);
  }
  for (const VariableId variable : needed) {
    kernel.inputs.push_back(
        {host[variable].name.empty() ? "$value" : host[variable].name, plan.span, variable});
  }
  kernel.parameter_count = kernel.inputs.size();
  kernel.body = std::move(cell);
  return kernel;
}

}  // namespace percuda::loops
