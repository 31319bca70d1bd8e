#include "src/analysis/liveness.hpp"

#include "src/ir/walk.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::ir {
namespace {

VariableSet united(VariableSet one, const VariableSet& other) {
  one.insert(other.begin(), other.end());
  return one;
}

VariableSet with_reads(VariableSet live, const ExprPtr& root) {
  for_each_node(root, [&](const ExprPtr& expr) {
    if (const auto* named = expr->as<Read>()) live.insert(named->variable);
  });
  return live;
}

}  // namespace

const VariableSet& Liveness::live_into(const Block& block, VariableSet live) {
  for (std::size_t at = block.size(); at-- > 0;) {
    after_[&block[at]] = live;
    live = live_into(block[at], live);
  }
  return at_start_[&block] = std::move(live);
}

// It starts from what the last visit found, so that nested loops settle together.
VariableSet Liveness::live_at_head(const Block& body, const VariableSet& on_exit) {
  while (true) {
    VariableSet head = united(at_start_[&body], on_exit);
    if (united(live_into(body, head), on_exit) == head) return head;
  }
}

VariableSet Liveness::live_into(const Stmt& stmt, const VariableSet& after) {
  VariableSet live = match(
      stmt.node,
      [&](const If& branch) {
        return united(live_into(branch.then, after), live_into(branch.otherwise, after));
      },
      [&](const Loop& loop) { return live_at_head(loop.body, {}); },
      [&](const For& loop) { return live_at_head(loop.body, with_reads(after, loop.end)); },
      [&](const Parallel& nest) { return united(after, live_into(nest.body, {})); },
      [&](const Update& update) { return live_into(update.body, with_reads(after, update.value)); },
      [&](const Region& region) { return live_into(region.body, after_region_[region.label] = after); },
      [&](const Leave& leave) { return after_region_[leave.label]; }, [&](const auto&) { return after; });
  for (const VariableId set : variables_set_by(stmt)) live.erase(set);
  for_each_expr(stmt, [&](const ExprPtr& expr) {
    if (!stmt.as<Update>() || &expr != &stmt.as<Update>()->value) live = with_reads(std::move(live), expr);
  });
  return live;
}

}  // namespace percuda::ir
