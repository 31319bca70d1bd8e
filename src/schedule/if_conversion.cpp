#include "src/schedule/if_conversion.hpp"

#include <utility>

#include "src/analysis/invariants.hpp"
#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::schedule {
namespace {

// Gives the assignments that must go before the branch.
ir::Block name_loads_of_test(ir::Kernel& kernel, ir::Block& branch) {
  const std::set<const ir::Expr*> certain = certain_loads(branch.front());
  const ir::VariableSet assigned = ir::variables_set_in(branch);
  const auto changes = [&](ir::VariableId variable) { return assigned.contains(variable); };
  ir::Block loads;
  ir::for_each_node(branch.front(), [&](const ir::ExprPtr& node) {
    if (certain.contains(node.get()) && std::ranges::none_of(mentioned_in(node), changes))
      loads.push_back({node->span, ir::Assign{ir::add_variable(kernel, "", node->type), node}});
  });
  ir::rewrite_bottom_up(branch, [&](const ir::ExprPtr& node) {
    for (const ir::Stmt& load : loads) {
      const auto& [element, value] = *load.as<ir::Assign>();
      if (ir::same_form(*node, *value)) return ir::with_range(ir::read(kernel, element), node->range);
    }
    return node;
  });
  return loads;
}

bool is_cheap(const ir::Block& side) {
  constexpr int heaviest = 6;
  return weight_of(side) <= heaviest && std::ranges::all_of(side, [](const ir::Stmt& stmt) {
           return stmt.as<ir::Assign>() &&
                  std::holds_alternative<ir::Primitive>(stmt.as<ir::Assign>()->value->type);
         });
}

}  // namespace

bool turn_branches_into_selects(ir::Kernel& kernel, const ir::Block& block, ir::Block& into) {
  for (const ir::Stmt& stmt : block) {
    const auto* branch = stmt.as<ir::If>();
    if (!branch) {
      if (!stmt.as<ir::Assign>()) return false;
      into.push_back(stmt);
      continue;
    }
    ir::Block then;
    ir::Block otherwise;
    if (!turn_branches_into_selects(kernel, branch->then, then) ||
        !turn_branches_into_selects(kernel, branch->otherwise, otherwise))
      return false;
    const auto choose = [&](ir::VariableId variable, const ir::ExprPtr& test, const ir::ExprPtr& if_true,
                            const ir::ExprPtr& if_false) {
      into.push_back(
          {stmt.span, ir::Assign{variable, ir::select(kernel[variable].type, test, if_true, if_false)}});
    };
    if (then.size() == 1 && otherwise.size() == 1 &&
        ir::variables_set_in(then) == ir::variables_set_in(otherwise)) {
      const ir::Assign& first = *then[0].as<ir::Assign>();
      choose(first.variable, branch->condition, first.value, otherwise[0].as<ir::Assign>()->value);
      continue;
    }
    const ir::VariableId taken = ir::add_variable(kernel, "", ir::Primitive::Bool);
    into.push_back({stmt.span, ir::Assign{taken, branch->condition}});
    for (const ir::Stmt& inner : then) {
      const auto& [variable, value] = *inner.as<ir::Assign>();
      choose(variable, ir::read(kernel, taken), value, ir::read(kernel, variable));
    }
    for (const ir::Stmt& inner : otherwise) {
      const auto& [variable, value] = *inner.as<ir::Assign>();
      choose(variable, ir::read(kernel, taken), ir::read(kernel, variable), value);
    }
  }
  return true;
}

void convert_short_branches(ir::Kernel& kernel) {
  ir::rewrite_statements(kernel.body, [&](ir::Stmt stmt, ir::Block& out) {
    const auto* given = stmt.as<ir::If>();
    if (!given || !is_cheap(given->then) || !is_cheap(given->otherwise))
      return out.push_back(std::move(stmt));
    ir::Block branch{stmt};
    ir::Block code = name_loads_of_test(kernel, branch);
    const ir::If& named = *branch.front().as<ir::If>();
    if (!ir::accesses_in(named.then).empty() || !ir::accesses_in(named.otherwise).empty())
      return out.push_back(std::move(stmt));
    turn_branches_into_selects(kernel, branch, code);
    ir::append(out, std::move(code));
  });
}

}  // namespace percuda::schedule
