#include "src/schedule/collective_plan.hpp"

#include <algorithm>
#include <set>

#include "src/analysis/invariants.hpp"
#include "src/ir/make.hpp"
#include "src/ir/memory_kinds.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/prelude/tree.hpp"
#include "src/schedule/inspect.hpp"
#include "src/schedule/term_logs.hpp"
#include "src/support/text.hpp"

namespace percuda::schedule {
namespace {

// A thread keeps a total for each cell of its run if they round.
constexpr int most_cells_in_tree = 4;
constexpr int most_cells_in_any_order = 16;

// `before` and `after` get the statements that load each element and store it again.
std::vector<CollectivePlan::OrderedFold> plan_ordered_folds(ir::Kernel& kernel, ir::Parallel& nest,
                                                            ir::Block& before, ir::Block& after) {
  std::vector<CollectivePlan::OrderedFold> folds;
  const auto sequences = find_term_sequences(kernel, nest, Extremes::Unordered);
  if (!sequences || !suit_time_loop(kernel, *sequences)) return folds;
  for (const TermSequence& sequence : *sequences) {
    const ir::Primitive stored = ir::loaded_type(kernel[sequence.array].storage);
    const ir::Primitive type = sequence.is_single ? ir::Primitive::F32 : stored;
    const ir::VariableId total = add_variable(kernel, kernel[sequence.array].name + "_total", type);
    const ir::ExprPtr exists = element_exists(kernel, sequence.row, sequence.index);
    const ir::ExprPtr start = convert(type, apply(ir::Op::Load, {sequence.row, sequence.index}));
    before.push_back({{}, ir::Assign{total, integer(type, 0)}});
    before.push_back({{}, ir::If{exists, {{{}, ir::Assign{total, start}}}}});
    const ir::Store store{sequence.row, sequence.index, convert(stored, read(kernel, total))};
    after.push_back({{}, ir::If{exists, {{{}, store}}}});
    folds.push_back({sequence.operation, hold_terms(kernel, nest, sequence, ir::Primitive::F64), total});
  }
  return folds;
}

void plan_nest(CollectivePlan& plan, ir::Stmt stmt, ir::Block& block) {
  ir::Kernel& kernel = plan.kernel;
  ir::Parallel& nest = *stmt.as<ir::Parallel>();
  ir::Block after;
  std::vector<CollectivePlan::OrderedFold> ordered;
  if (plan.is_time_loop) ordered = plan_ordered_folds(kernel, nest, block, after);
  Reductions reductions = privatise_reductions(kernel, nest);
  CollectivePlan::Nest& planned = plan.nests[nest.axes[0].counter] = {reductions.all, reductions.round()};
  plan.has_log |= !ordered.empty();
  planned.ordered = std::move(ordered);
  plan.most_reductions = std::max(plan.most_reductions, reductions.all.size());
  for (const auto& [fold, part, total] : reductions.all) {
    block.push_back({{}, ir::Assign{total, fold.identity()}});
    nest.body.push_back({{}, ir::Assign{total, fold(read(kernel, total), read(kernel, part))}});
  }
  if (!plan.is_time_loop) {
    planned.runs =
        vectorise_loads(kernel, nest, planned.follows_tree ? most_cells_in_tree : most_cells_in_any_order);
    plan.histograms = find_histograms(kernel, nest);
  }
  plan.has_long_cells |= has_loops(nest.body);
  block.push_back(std::move(stmt));
  append(block, std::move(reductions.epilogue));
  append(block, std::move(after));
}

void plan_time_loop(CollectivePlan& plan) {
  promote_elements_to_scalars(plan.kernel);
  leave_stores_to_one_thread(plan.kernel);
  std::set<ir::VariableId> in_tree;
  for (const auto& [counter, nest] : plan.nests) {
    if (nest.follows_tree) in_tree.insert(counter);
  }
  plan.barriers = place_barriers(plan.kernel, in_tree);
  for (const auto& [counter, nest] : plan.nests) {
    if (!nest.reductions.empty() || !nest.ordered.empty()) plan.barriers.after.insert(counter);
  }
}

std::optional<CollectivePlan> plan_launch(ir::Kernel kernel, bool is_time_loop) {
  if (kernel.is_block_level() || has_memory_kinds(kernel)) return std::nullopt;
  CollectivePlan plan{std::move(kernel), is_time_loop};
  rewrite_statements(plan.kernel.body, [&](ir::Stmt stmt, ir::Block& block) {
    if (stmt.as<ir::Parallel>()) return plan_nest(plan, std::move(stmt), block);
    block.push_back(std::move(stmt));
  });
  if (is_time_loop ? plan.nests.empty() : plan.most_reductions == 0 && plan.histograms.empty())
    return std::nullopt;
  if (is_time_loop) plan_time_loop(plan);
  // Fewer and larger blocks have fewer bins to flush, and meet sooner.
  plan.threads = is_time_loop || !plan.histograms.empty() ? 512 : 256;
  return plan;
}

}  // namespace

std::size_t CollectivePlan::offset_of_log() const {
  return sizeof(pc::Board) + 2 * pc::most_partial_totals * most_reductions * sizeof(pc::u64);
}

std::size_t CollectivePlan::bytes_of_board() const {
  constexpr std::size_t terms = pc::ordered::terms_of_log;
  return offset_of_log() + (has_log ? terms * sizeof(double) + pc::ordered::bytes_of_workspace(terms) : 0);
}

std::optional<CollectivePlan> plan_collective(ir::Kernel kernel) {
  const bool is_time_loop = !is_grid(kernel);
  return plan_launch(std::move(kernel), is_time_loop);
}

std::optional<CollectivePlan> plan_in_order(ir::Kernel grid) {
  if (!is_grid(grid)) return std::nullopt;
  const auto sequences = find_term_sequences(grid, grid_of(grid), Extremes::Unordered);
  if (!sequences || sequences->empty() || !suit_time_loop(grid, *sequences)) return std::nullopt;
  return plan_launch(std::move(grid), true);
}

pc::Gathering gathering_of(const CollectivePlan& plan) {
  const CollectivePlan::Nest nest = plan.nests.empty() ? CollectivePlan::Nest{} : plan.nests.begin()->second;
  return {.span = pc::u64{1} * plan.threads * nest.runs.cells,
          .follows_tree = nest.follows_tree,
          .has_long_cells = plan.has_long_cells,
          .has_totals = plan.most_reductions > 0,
          .histograms = plan.histograms.size()};
}

std::string describe_plan(const CollectivePlan& plan) {
  if (plan.is_time_loop) {
    return "all steps in one launch, with " +
           counted(plan.barriers.before.size() + plan.barriers.after.size(), "grid barrier");
  }
  const CollectivePlan::Nest& nest = plan.nests.begin()->second;
  std::string text = counted(nest.runs.cells, "cell") + " at a time for each thread";
  if (!nest.reductions.empty())
    text += nest.follows_tree ? ", totals by a fixed tree" : ", totals in registers";
  return plan.histograms.empty() ? text : text + ", bins in shared memory if they fit";
}

}  // namespace percuda::schedule
