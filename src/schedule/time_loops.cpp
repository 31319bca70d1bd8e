#include "src/schedule/time_loops.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "src/analysis/invariants.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/reductions.hpp"

namespace percuda::schedule {
namespace {

using ir::ExprPtr;
using ir::Op;

// `nest` is null in serial code.
void for_each_access(const ir::Block& block,
                     const std::function<void(const ir::Access&, const ir::Parallel* nest)>& visit) {
  for (const ir::Stmt& stmt : block) {
    for (const ir::Access& access : accesses_of(stmt)) visit(access, nullptr);
    if (const auto* nest = stmt.as<ir::Parallel>()) {
      for (const ir::Access& access : accesses_in(nest->body)) visit(access, nest);
    } else {
      for_each_block(stmt, [&](const ir::Block& inner) { for_each_access(inner, visit); });
    }
  }
}

void expand_serial_updates(ir::Block& block) {
  ir::Block expanded;
  for (ir::Stmt& stmt : block) {
    if (auto* update = stmt.as<ir::Update>()) {
      expanded.push_back(
          {stmt.span, ir::Assign{update->old, apply(Op::Load, {update->array, update->index})}});
      append(expanded, std::move(update->body));
      expanded.push_back({stmt.span, ir::Store{update->array, update->index, update->value}});
    } else {
      if (!stmt.as<ir::Parallel>()) for_each_block(stmt, expand_serial_updates);
      expanded.push_back(std::move(stmt));
    }
  }
  block = std::move(expanded);
}

std::set<ir::ArrayId> arrays_of_scalars(const ir::Kernel& kernel) {
  std::set<ir::ArrayId> suited;
  std::set<ir::ArrayId> unsuited;
  for_each_access(kernel.body, [&](const ir::Access& access, const ir::Parallel* nest) {
    const bool is_scalar =
        access.array->as<ir::WholeArray>() && access.index->as<ir::Constant>() && (access.is_load || !nest);
    for (const ir::ArrayId origin : access.origins()) {
      const ir::Array& array = kernel[origin];
      (is_scalar && array.written && array.comes_with_call() && array.storage != Storage::F16 ? suited
                                                                                              : unsuited)
          .insert(origin);
    }
  });
  std::erase_if(suited, [&](ir::ArrayId array) { return unsuited.contains(array); });
  return suited;
}

void wrap_serial_writes(ir::Kernel& kernel, ir::Block& block) {
  ir::Block wrapped;
  bool follows_write = false;
  for (ir::Stmt& stmt : block) {
    const std::vector<ir::Access> accesses = accesses_of(stmt);
    const bool writes = stmt.as<ir::Print>() || (!accesses.empty() && !accesses.back().is_load &&
                                                 kernel[accesses.back().origins()[0]].comes_with_call());
    if (!writes && !stmt.as<ir::Parallel>())
      for_each_block(stmt, [&](ir::Block& inner) { wrap_serial_writes(kernel, inner); });
    if (writes && !follows_write) {
      const ir::Parallel::Axis once{add_variable(kernel, "once", ir::Primitive::I32),
                                    integer(ir::Primitive::I32, 1)};
      wrapped.push_back({stmt.span, ir::Parallel{{once}, {}}});
    }
    (writes ? wrapped.back().as<ir::Parallel>()->body : wrapped).push_back(std::move(stmt));
    follows_write = writes;
  }
  block = std::move(wrapped);
}

// Which elements a cell uses, in terms that mean the same in every nest: each axis's extent, and the
// subscript that is its counter plus an offset.
struct Claim {
  struct Axis {
    ExprPtr extent;
    int subscript;
    ExprPtr offset;

    bool operator==(const Axis& other) const {
      return subscript == other.subscript && same_form(*extent, *other.extent) &&
             same_form(*offset, *other.offset);
    }
  };

  std::vector<Axis> axes;
  bool operator==(const Claim&) const = default;
};

std::optional<Claim> claim_of(const ir::Invariants& invariants, const ir::Access& access,
                              const ir::Parallel& nest) {
  std::vector<ExprPtr> subscripts{access.index};
  ExprPtr row = access.array;
  std::set<ir::VariableId> counters;
  for (const ir::Parallel::Axis& axis : nest.axes) counters.insert(axis.counter);
  if (const ExprPtr lifted = invariants.lifted_over(row, counters)) row = lifted;
  for (; row->is(Op::Row); row = row->operands[0]) subscripts.push_back(row->operands[1]);

  Claim claim;
  for (const ir::Parallel::Axis& axis : nest.axes) {
    const ExprPtr extent = invariants.lifted(axis.extent);
    ExprPtr offset;
    const auto subscript = std::ranges::find_if(subscripts, [&](const ExprPtr& index) {
      const ExprPtr lifted = invariants.lifted_over(index, {axis.counter});
      offset = lifted ? offset_from(lifted, axis.counter) : nullptr;
      return offset != nullptr;
    });
    if (!extent || !offset) return std::nullopt;
    claim.axes.push_back({extent, static_cast<int>(subscript - subscripts.begin()), offset});
  }
  return claim;
}

}  // namespace

void promote_elements_to_scalars(ir::Kernel& kernel) {
  expand_serial_updates(kernel.body);
  const std::set<ir::ArrayId> arrays = arrays_of_scalars(kernel);
  std::map<std::pair<ir::ArrayId, Int128>, ir::VariableId> variables;
  ir::Block before;
  ir::Block after;
  const auto variable_for = [&](const ExprPtr& array, const ExprPtr& index) -> std::optional<ir::VariableId> {
    const ir::ArrayId id = array->array_type().origins[0];
    if (!arrays.contains(id)) return std::nullopt;
    const auto [entry, is_new] = variables.try_emplace({id, index->as<ir::Constant>()->value.as_integer()});
    if (!is_new) return entry->second;
    const ir::Primitive type = ir::loaded_type(kernel[id].storage);
    const ExprPtr exists = element_exists(kernel, array, index);
    entry->second = add_variable(kernel, kernel[id].name + "_held", type);
    before.push_back(
        {{},
         ir::Assign{entry->second, select(type, exists, apply(Op::Load, {array, index}), integer(type, 0))}});
    after.push_back({{}, ir::If{exists, {{{}, ir::Store{array, index, read(kernel, entry->second)}}}}});
    return entry->second;
  };
  rewrite_bottom_up(kernel.body, [&](const ExprPtr& expr) {
    const auto variable =
        expr->is(Op::Load) ? variable_for(expr->operands[0], expr->operands[1]) : std::nullopt;
    return variable ? with_range(read(kernel, *variable), expr->range) : expr;
  });
  for_each_stmt(kernel.body, [&](ir::Stmt& stmt) {
    const auto* store = stmt.as<ir::Store>();
    if (const auto variable = store ? variable_for(store->array, store->index) : std::nullopt) {
      stmt.node = ir::Assign{*variable, store->value};
    }
  });
  if (after.empty()) return;
  append(before, std::move(kernel.body));
  const ir::Parallel::Axis once{add_variable(kernel, "once", ir::Primitive::I32),
                                integer(ir::Primitive::I32, 1)};
  before.push_back({{}, ir::Parallel{{once}, std::move(after)}});
  kernel.body = std::move(before);
}

void leave_stores_to_one_thread(ir::Kernel& kernel) { wrap_serial_writes(kernel, kernel.body); }

Barriers place_barriers(const ir::Kernel& kernel, const std::set<ir::VariableId>& dealt_otherwise) {
  const ir::Invariants invariants(kernel.body);
  std::map<ir::ArrayId, std::optional<Claim>> claims;  // Nothing if threads share the array.
  std::set<ir::ArrayId> read_serially;
  for_each_access(kernel.body, [&](const ir::Access& access, const ir::Parallel* nest) {
    const bool is_dealt_alike = nest && !dealt_otherwise.contains(nest->axes[0].counter);
    const std::optional<Claim> claim = is_dealt_alike ? claim_of(invariants, access, *nest) : std::nullopt;
    for (const ir::ArrayId origin : access.origins()) {
      if (!kernel[origin].written || !kernel[origin].comes_with_call()) continue;
      std::optional<Claim>& common = claims.try_emplace(origin, claim).first->second;
      if (common != claim) common.reset();
      if (!nest) read_serially.insert(origin);
    }
  });

  Barriers barriers;
  for_each_access(kernel.body, [&](const ir::Access& access, const ir::Parallel* nest) {
    for (const ir::ArrayId origin : access.origins()) {
      if (!nest || !claims.contains(origin) || claims.at(origin)) continue;
      barriers.after.insert(nest->axes[0].counter);
      if (!access.is_load && read_serially.contains(origin)) barriers.before.insert(nest->axes[0].counter);
    }
  });
  return barriers;
}

}  // namespace percuda::schedule
