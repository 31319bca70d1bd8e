#include "src/passes/gpu_schedule.hpp"

#include "src/analysis/reuse.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

// Whether some cells go round a loop more often than their neighbours.
bool has_uneven_loop(const Block& body, const Divergence& neighbours) {
  bool found = false;
  for_each_stmt(body, [&](const Stmt& stmt) {
    const auto* region = stmt.as<Region>();
    const Stmt& inner = region && !region->body.empty() ? region->body.back() : stmt;
    found |= (inner.as<Loop>() || inner.as<For>()) && neighbours.diverges(stmt);
  });
  return found;
}

}  // namespace

BlockShape schedule_for_gpu(const Kernel& kernel) {
  constexpr BlockShape streaming{128, 256};
  const Parallel* nest = parallel_loop_of(kernel);
  if (!nest || nest->axes.size() < 2) return streaming;

  const Divergence lanes(kernel, nest->body, nest->axes.back().counter);
  const Divergence rows(kernel, nest->body, nest->axes[nest->axes.size() - 2].counter);
  const Reuse reuse = find_reuse(kernel, nest->body, lanes, rows);
  // A warp of 8 by 4 uses whole sectors of memory in both directions.
  if (reuse.shares_lines) return {8, 256};
  // Many rows in a block find each other's loads in the cache.
  if (reuse.shares_loads) return {32, 1024};
  // A warp waits for its slowest cell, and cells that are near each other tend to be alike.
  if (has_uneven_loop(nest->body, lanes) && has_uneven_loop(nest->body, rows)) return {8, 128, true};
  return streaming;
}

}  // namespace percuda::ir
