#include "src/analysis/reuse.hpp"

#include <algorithm>

#include "src/ir/walk.hpp"

namespace percuda::ir {

Reuse find_reuse(const Kernel& kernel, const Block& body, const Divergence& lanes, const Divergence& rows) {
  Reuse reuse;
  const auto note_access = [&](const Expr& array, const Expr& index) {
    reuse.shares_lines |= lanes.varies(array) && rows.varies(index);
  };
  const Liveness liveness(body);
  for_each_stmt(body, [&](const Stmt& stmt) {
    if (const auto* store = stmt.as<Store>()) note_access(*store->array, *store->index);
    for_each_node(stmt, [&](const ExprPtr& expr) {
      if (expr->is(Op::Load)) note_access(*expr->operands[0], *expr->operands[1]);
    });
    if (!stmt.as<Loop>() && !stmt.as<For>()) return;
    for_each_block(stmt, [&](const Block& trip) {
      VariableSet carried;
      for_each_stmt(trip, [&](const Stmt& inner) {
        const auto* assign = inner.as<Assign>();
        if (assign && rows.varies(assign->variable) &&
            liveness.at_start_of(trip).contains(assign->variable)) {
          carried.insert(assign->variable);
        }
        for_each_node(inner, [&](const ExprPtr& expr) {
          reuse.shares_loads |= expr->is(Op::Load) && lanes.varies(*expr) && !rows.varies(*expr);
        });
      });
      int bytes = 0;
      for (const VariableId variable : carried) bytes += bytes_in_lane(kernel[variable].type);
      reuse.carried_bytes = std::max(reuse.carried_bytes, bytes);
    });
  });
  return reuse;
}

}  // namespace percuda::ir
