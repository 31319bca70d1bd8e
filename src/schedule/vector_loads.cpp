#include "src/schedule/vector_loads.hpp"

#include <algorithm>
#include <optional>

#include "src/analysis/invariants.hpp"
#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/reductions.hpp"

namespace percuda::schedule {
namespace {

using ir::ExprPtr;
using ir::Op;

constexpr int widest_load = 16;
constexpr int fewest_cells = 4;
constexpr std::size_t bytes_in_flight = 64;  // For each thread.
// Beyond these, arithmetic hides the loads, and copies of the body only cost compile time.
constexpr int most_nodes_of_run = 1000;
constexpr int most_cells_of_batch = 32;
constexpr std::size_t most_streams = 4;

// Nothing if it has a loop, or a store, which would then be strided.
std::optional<int> nodes_of_short_body(const ir::Block& body) {
  bool is_short = !has_loops(body);
  for_each_stmt(body, [&](const ir::Stmt& stmt) { is_short &= !stmt.as<ir::Store>(); });
  const int nodes = count_nodes(body);
  return is_short && nodes * fewest_cells <= most_nodes_of_run ? std::optional(nodes) : std::nullopt;
}

}  // namespace

VectorLoads vectorise_loads(ir::Kernel& kernel, ir::Parallel& nest, int most_cells) {
  const std::optional<int> nodes = nodes_of_short_body(nest.body);
  if (!nodes) return {};
  const ir::Invariants invariants(nest.body);
  const ir::VariableId counter = nest.axes.back().counter;
  VectorLoads runs{.is_loaded = add_variable(kernel, "is_loaded", ir::Primitive::Bool)};
  rewrite_bottom_up(nest.body, [&](const ExprPtr& expr) {
    if (!expr->is(Op::Load) || expr->operands[0]->array_type().origins.size() != 1) return expr;
    const ir::Array& origin = kernel[expr->operands[0]->array_type().origins[0]];
    const ExprPtr array = invariants.lifted(expr->operands[0]);
    const ExprPtr index = invariants.lifted(expr->operands[1]);
    if (origin.written || !origin.comes_with_call() || !array || !index || reads(array, counter) ||
        !offset_from(index, counter)) {
      return expr;
    }
    auto stream = std::ranges::find_if(runs.streams, [&](const VectorLoads::Stream& known) {
      return same_form(*known.array, *array) && same_form(*known.index, *index);
    });
    if (stream == runs.streams.end()) {
      if (runs.streams.size() == most_streams) return expr;
      const ir::VariableId loaded = add_variable(kernel, origin.name + "_here", expr->type);
      stream = runs.streams.insert(stream, {array, index, loaded});
    }
    runs.cells =
        std::max({runs.cells, fewest_cells, widest_load / static_cast<int>(info(origin.storage).bytes)});
    return with_range(select(expr->type, read(kernel, runs.is_loaded), read(kernel, stream->loaded), expr),
                      expr->range);
  });
  while (runs.cells > most_cells || runs.cells * *nodes > most_nodes_of_run) runs.cells /= 2;
  std::size_t bytes_of_run = 0;
  for (const VectorLoads::Stream& stream : runs.streams)
    bytes_of_run += runs.cells * info(stream.array->array_type().storage).bytes;
  const auto may_double = [&](int batch) {
    return batch * bytes_of_run < bytes_in_flight && batch * runs.cells < most_cells_of_batch &&
           2 * batch * runs.cells * *nodes <= most_nodes_of_run;
  };
  while (may_double(runs.batch)) runs.batch *= 2;
  return runs;
}

}  // namespace percuda::schedule
