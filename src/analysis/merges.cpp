#include "src/analysis/merges.hpp"

#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

bool is_mergeable(const Update& update) {
  const bool is_arithmetic = update.combiner == Combiner::Sum || update.combiner == Combiner::Least ||
                             update.combiner == Combiner::Greatest;
  return is_arithmetic ||
         (update.combiner != Combiner::Product && info(update.array->array_type().storage).is_integer);
}

}  // namespace

std::vector<std::optional<Merge>> find_merges(const Kernel& kernel) {
  std::vector<std::optional<Merge>> merges(kernel.arrays.size());
  for_each_stmt(kernel.body, [&](const Stmt& stmt) {
    const auto* update = stmt.as<Update>();
    if (!update || !is_mergeable(*update)) return;
    const bool is_checked = has_checks(update->body);
    for (const ArrayId origin : update->array->array_type().origins) {
      std::optional<Merge>& merge = merges[index_of(origin)];
      if (kernel[origin].sharing == Sharing::Updated && (!merge || is_checked)) {
        merge = {update->combiner, stmt.span, !is_checked};
      }
    }
  });
  return merges;
}

}  // namespace percuda::ir
