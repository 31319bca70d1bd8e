#include "src/standalone/sharing.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/passes/count_loops.hpp"
#include "src/schedule/inspect.hpp"
#include "src/schedule/straighten.hpp"
#include "src/schedule/term_logs.hpp"

namespace percuda::standalone {
namespace {

bool accumulates(const ir::Access& access) {
  return access.update() && access.update()->combiner <= Combiner::Product;
}

// The grid fails where its inspector would, and no later. So a cell of the inspector only has to stop.
void stop_cells_that_fail(ir::Kernel& inspector) {
  ir::Block& cell = schedule::grid_of(inspector).body;
  const auto end = static_cast<ir::LabelId>(ir::first_free_label(inspector.body));
  ir::for_each_stmt(cell, [&](ir::Stmt& stmt) {
    if (const auto* check = stmt.as<ir::Check>())
      stmt.node = ir::If{ir::apply(ir::Op::Not, {check->condition}), {{{}, ir::Leave{end}}}};
  });
  cell = {{{}, ir::Region{end, std::move(cell)}}};
}

}  // namespace

std::optional<DirectSum> as_direct_sum(const ir::Kernel& grid) {
  using schedule::Polynomial;
  const ir::Parallel& nest = schedule::grid_of(grid);
  const auto sequences = schedule::find_term_sequences(grid, nest, schedule::Extremes::Unordered).value();
  const schedule::LoggingPlan plan = schedule::plan_logging(grid, sequences);
  const schedule::TermLog& log = plan.logs.front();
  if (!plan.ready_terms || log.sequence.operation != pc::ordered::Operation::Sum) return std::nullopt;

  DirectSum sum{grid, *plan.ready_terms, {log.sequence.array, log.offset.value()}, log.sequence.is_single};
  Polynomial pitch(1);
  for (std::size_t axis = nest.axes.size(); axis-- > 0;) {
    const auto& [counter, extent] = nest.axes[axis];
    const Polynomial stride = plan.ready_terms->offset.stride(counter);
    const auto length = schedule::polynomial_of(grid, schedule::fixed_for_a_cell(grid), *extent);
    const auto varies = [&](const ir::Parallel::Axis& other) { return stride.depends_on(other.counter); };
    if (!length || std::ranges::any_of(nest.axes, varies)) return std::nullopt;
    if (stride != pitch && stride.as_constant() && pitch.as_constant()) return std::nullopt;
    if (stride != pitch) sum.strides_and_pitches.emplace_back(stride, pitch);
    sum.first_term.offset = sum.first_term.offset - stride * Polynomial(counter);
    pitch = pitch * *length;
  }
  return sum;
}

std::vector<ir::ArrayId> arrays_likely_apart(const ir::Kernel& grid, const ir::Inspector& inspector) {
  const ir::Plan plan = ir::make_plan(grid);
  ir::Kernel straight = ir::make_variant(plan, std::vector<bool>(plan.preconditions.margins.size(), true));
  ir::count_loops(straight);
  schedule::straighten(straight);
  ir::VariableSet known = schedule::fixed_for_a_cell(straight);
  ir::for_each_stmt(straight.body, [&](const ir::Stmt& stmt) {
    if (const auto* loop = stmt.as<ir::For>()) known.insert(loop->counter);
  });
  const auto moves_with_cell = [&](const ir::Access& access) {
    const auto place = schedule::place_of(straight, known, *access.array, *access.index);
    return place &&
           std::ranges::all_of(schedule::grid_of(straight).axes, [&](const ir::Parallel::Axis& axis) {
             return place->offset.depends_on(axis.counter);
           });
  };
  std::vector<ir::ArrayId> arrays;
  std::ranges::copy_if(inspector.updated, std::back_inserter(arrays), [&](ir::ArrayId array) {
    return std::ranges::all_of(ir::accesses_to(array, straight.body), [&](const ir::Access& access) {
      return !access.update() || moves_with_cell(access);
    });
  });
  return arrays;
}

std::optional<Inspection> prepare_inspection(ir::Inspector inspector, std::vector<ir::ArrayId> kept_apart) {
  const auto is_changed = [](const ir::Array& array) {
    return array.written && array.comes_with_call() && array.argument != SIZE_MAX;
  };
  if (std::ranges::any_of(inspector.kernel.arrays, is_changed)) return std::nullopt;
  const ir::Plan plan = ir::make_plan(std::move(inspector.kernel));
  inspector.kernel = ir::make_variant(plan, std::vector<bool>(plan.preconditions.margins.size()));
  stop_cells_that_fail(inspector.kernel);
  return Inspection{std::move(inspector), std::move(kept_apart)};
}

Obstacle obstacle_of_order(const ir::Kernel& grid) {
  Span span = grid.span;
  for (const ir::Access& access : ir::accesses_in(grid.body)) {
    if (!accumulates(access)) continue;
    const bool is_of_fractions = !info(access.array->array_type().storage).is_integer;
    if (span == grid.span || is_of_fractions) span = access.stmt->span;
    if (is_of_fractions && !access.index->as<ir::Constant>()) break;
  }
  return {
      span, "this shared update of fractions, whose rounding only PerCUDA's runtime can keep as perl has it",
      "add --fast, to let the terms come in any order; or if they are whole, give the array an integer type"};
}

}  // namespace percuda::standalone
