#include "src/schedule/keep_in_registers.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::schedule {
namespace {

bool may_be_part_of(const ir::Expr& row, ir::ArrayId array) {
  return std::ranges::count(row.array_type().origins, array) != 0;
}

std::optional<Place> only_element(const ir::Kernel& kernel, const ir::Store& store) {
  const ir::VariableSet fixed = fixed_for_a_cell(kernel);
  std::optional<Place> place = place_of(kernel, fixed, *store.array, *store.index);
  if (!place) return std::nullopt;
  const ir::Block& body = grid_of(kernel).body;
  bool is_only = is_linear_in_grid(kernel, place->offset);
  for (const ir::Access& access : ir::accesses_in(body)) {
    is_only &= !may_be_part_of(*access.array, place->array) ||
               place_of(kernel, fixed, *access.array, *access.index) == place;
  }
  ir::for_each_stmt(body, [&](const ir::Stmt& stmt) {
    const auto* other = stmt.as<ir::Store>();
    is_only &= !other || !may_be_part_of(*other->array, place->array) || keeps_its_value(*other);
  });
  return is_only ? place : std::nullopt;
}

void hold_in_variable(ir::Kernel& kernel, ir::Store store, ir::ArrayId array, Span span) {
  const ir::VariableId held = ir::add_variable(kernel, kernel[array].name + "_element", store.value->type);
  ir::Block& body = grid_of(kernel).body;
  ir::rewrite_bottom_up(body, [&](const ir::ExprPtr& expr) {
    return expr->is(ir::Op::Load) && may_be_part_of(*expr->operands[0], array) ? ir::read(kernel, held)
                                                                               : expr;
  });
  ir::for_each_stmt(body, [&](ir::Stmt& stmt) {
    const auto* other = stmt.as<ir::Store>();
    if (other && may_be_part_of(*other->array, array)) stmt.node = ir::Assign{held, other->value};
  });
  body.insert(body.begin(), {span, ir::Assign{held, ir::apply(ir::Op::Load, {store.array, store.index})}});
  store.value = ir::read(kernel, held);
  body.push_back({span, std::move(store)});
}

}  // namespace

bool keeps_its_value(const ir::Store& store) {
  const StorageInfo& storage = info(store.array->array_type().storage);
  if (!storage.is_integer) return store.array->array_type().storage != Storage::F16;
  return store.value->range.within({storage.least, storage.greatest});
}

std::vector<Place> keep_in_registers(ir::Kernel& kernel) {
  std::vector<ir::Stmt> in_loops;
  ir::for_each_stmt(grid_of(kernel).body, [&](const ir::Stmt& stmt) {
    if (!stmt.as<ir::For>()) return;
    ir::for_each_stmt(stmt.as<ir::For>()->body, [&](const ir::Stmt& inner) {
      if (inner.as<ir::Store>()) in_loops.push_back(inner);
    });
  });

  std::vector<Place> held;
  for (const ir::Stmt& stmt : in_loops) {
    const std::optional<Place> place = only_element(kernel, *stmt.as<ir::Store>());
    if (!place || std::ranges::count(held, *place) != 0) continue;
    hold_in_variable(kernel, *stmt.as<ir::Store>(), place->array, stmt.span);
    held.push_back(*place);
  }
  return held;
}

}  // namespace percuda::schedule
