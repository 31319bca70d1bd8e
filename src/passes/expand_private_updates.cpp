#include "src/passes/expand_private_updates.hpp"

#include <algorithm>

#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {

void expand_private_updates(Kernel& kernel) {
  const auto is_private = [&](const Update& update) {
    const std::vector<ArrayId>& origins = update.array->array_type().origins;
    return std::all_of(origins.begin(), origins.end(),
                       [&](ArrayId origin) { return kernel[origin].sharing == Sharing::Disjoint; });
  };
  rewrite_statements(kernel.body, [&](Stmt stmt, Block& block) {
    auto* update = stmt.as<Update>();
    if (!update || !is_private(*update)) return block.push_back(std::move(stmt));
    kernel[update->old].name.clear();
    block.push_back(
        {stmt.span, Assign{update->old, apply(Op::Load, {update->array, update->index}, stmt.span)}});
    append(block, std::move(update->body));
    block.push_back({stmt.span, Store{update->array, update->index, update->value}});
  });
}

}  // namespace percuda::ir
