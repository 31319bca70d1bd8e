#include "src/schedule/cpu_reductions.hpp"

#include <algorithm>

#include "src/analysis/invariants.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/passes/instrument.hpp"

namespace percuda::schedule {
namespace {

using ir::ExprPtr;
using ir::Op;

ir::VariableId add_input(ir::Kernel& kernel, ir::VariableId variable) {
  kernel.inputs.push_back({variable, ir::Input::From::Argument, 0, range_of(kernel[variable].type)});
  return variable;
}

// The last counter is added last, so that neighbouring cells are seen to have neighbouring strands.
ExprPtr strand_of_cell(const ir::Kernel& kernel, const ir::Parallel& nest, ir::VariableId first_cell) {
  const auto wide = [](const ExprPtr& expr) { return convert(ir::Primitive::I64, expr); };
  ExprPtr row = integer(ir::Primitive::I64, 0);
  for (std::size_t axis = 1; axis < nest.axes.size(); ++axis) {
    const ExprPtr outer = apply(Op::Add, {row, wide(read(kernel, nest.axes[axis - 1].counter))});
    row = apply(Op::Multiply, {outer, wide(nest.axes[axis].extent)});
  }
  const ir::Primitive type = index_type(kernel);
  return apply(Op::Add, {convert(type, apply(Op::Subtract, {row, read(kernel, first_cell)})),
                         convert(type, read(kernel, nest.axes.back().counter))});
}

Storage storage_for(ir::Primitive type) {
  if (type == ir::Primitive::F64) return Storage::F64;
  return type == ir::Primitive::I64 ? Storage::I64 : Storage::U64;
}

}  // namespace

std::optional<CpuReductions> reduce_into_strands(ir::Kernel& kernel) {
  if (!parallel_loop_of(kernel)) return std::nullopt;
  ir::Parallel& nest = *kernel.body[0].as<ir::Parallel>();
  Reductions reductions = privatise_reductions(kernel, nest);
  if (reductions.all.empty()) return std::nullopt;

  CpuReductions plan{{}, reductions.round(), kernel};
  plan.epilogue.name += "_epilogue";
  plan.epilogue.body = std::move(reductions.epilogue);
  const ExprPtr strand =
      strand_of_cell(kernel, nest, add_input(kernel, add_variable(kernel, "first_cell", ir::Primitive::I64)));
  for (const auto& [fold, part, total] : reductions.all) {
    plan.folds.push_back(fold);
    add_input(plan.epilogue, total);
    const ExprPtr strands = whole_array(kernel, add_list(kernel, "@strands", storage_for(fold.type)));
    const ir::VariableId so_far = add_variable(kernel, "so_far", fold.type);
    nest.body.push_back({{}, ir::Assign{so_far, apply(Op::Load, {strands, strand})}});
    nest.body.push_back({{}, ir::Store{strands, strand, fold(read(kernel, so_far), read(kernel, part))}});
  }
  return plan;
}

void count_without_checks(ir::Kernel& kernel, const std::vector<bool>& has_headroom) {
  constexpr ir::Range small_steps{0, 256};
  for_each_stmt(kernel.body, [&](ir::Stmt& stmt) {
    auto* update = stmt.as<ir::Update>();
    if (!update || !update->addend) return;
    const std::vector<ir::ArrayId>& origins = update->array->array_type().origins;
    if (origins.size() != 1 || !has_headroom[index_of(origins[0])]) return;
    const std::optional<Contribution> sum = contribution_of(kernel, *update);
    const auto is_small = [&](const ExprPtr& term) { return !term || term->range.within(small_steps); };
    if (!sum || !sum->checks.empty() || !std::ranges::all_of(sum->terms, is_small)) return;
    update->body.clear();
    update->value = apply(Op::WrapAdd, {read(kernel, update->old), update->addend});
  });
}

void skip_idle_stores(ir::Kernel& kernel) {
  const ir::Parallel* nest = parallel_loop_of(kernel);
  if (!nest) return;
  const ir::Invariants invariants(nest->body);
  for_each_stmt(kernel.body, [&](ir::Stmt& stmt) {
    const auto* store = stmt.as<ir::Store>();
    if (!store || !store->value->is(Op::Select)) return;
    const std::vector<ExprPtr> parts = store->value->operands;
    const ExprPtr element = apply(Op::Load, {store->array, store->index});
    const bool keeps_if_true = same_form(*parts[1], *element);
    if (!(keeps_if_true || same_form(*parts[2], *element)) || !invariants.lifted(parts[0])) return;
    const ir::Stmt needed{stmt.span, ir::Store{store->array, store->index, parts[keeps_if_true ? 2 : 1]}};
    stmt.node = ir::If{keeps_if_true ? apply(Op::Not, {parts[0]}) : parts[0], {needed}};
  });
}

}  // namespace percuda::schedule
