#include "src/schedule/distribution.hpp"

#include "src/analysis/merges.hpp"
#include "src/analysis/uses.hpp"
#include "src/ir/types.hpp"
#include "src/schedule/inspect.hpp"
#include "src/schedule/term_logs.hpp"

namespace percuda::schedule {
namespace {

// Under `fast`, the rounding of a total of fractions depends on how its terms are grouped.
bool folds_fractions(const ir::Update& update) {
  return ir::is_fraction(update.value->type) || (update.addend && ir::is_fraction(update.addend->type)) ||
         (update.combiner == Combiner::Sum && !update.addend);
}

const char* obstacle_in(const ir::Kernel& kernel, ir::ArrayId id, bool can_merge) {
  const ir::Array& array = kernel[id];
  if (!array.written || array.sharing == ir::Sharing::Disjoint) return nullptr;
  // No inspector looks at these, and an inspector's own marks race by design.
  if (array.sharing == ir::Sharing::Unproved && (kernel.is_race_free || kernel.allows_contraction))
    return "cells may race for the elements of ";
  for (const ir::Access& access : ir::accesses_to(id, kernel.body)) {
    const ir::Update* const update = access.update();
    if (!update) continue;
    if (!can_merge || update->asked != ir::Update::Asked::No)
      return "each update needs the one before it in ";
    if (kernel.allows_contraction && folds_fractions(*update))
      return "it is `fast`, and folds fractions into ";
  }
  return array.sharing == ir::Sharing::Updated && !can_merge ? "cells share the elements of " : nullptr;
}

}  // namespace

std::variant<ir::Kernel, std::string> plan_distribution(ir::Kernel grid) {
  if (grid.is_block_level()) return "it is a block-level kernel";
  if (!is_grid(grid)) return "it is not one parallel loop";
  const std::vector<std::optional<ir::Merge>> merges = ir::find_merges(grid);
  const std::set<ir::ArrayId> written = ir::arrays_written_in(grid.body);
  for (std::size_t at = 0; at < grid.arrays.size(); ++at) {
    const auto id = static_cast<ir::ArrayId>(at);
    if (!grid[id].comes_with_call()) continue;
    // A grid that logs its updates no longer makes them.
    grid[id].written = written.contains(id);
    if (const char* const obstacle = obstacle_in(grid, id, merges[at].has_value()))
      return obstacle + grid[id].name;
  }
  return over_a_box(std::move(grid));
}

}  // namespace percuda::schedule
