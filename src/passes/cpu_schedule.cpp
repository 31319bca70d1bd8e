#include "src/passes/cpu_schedule.hpp"

#include <algorithm>

#include "src/analysis/reuse.hpp"
#include "src/ir/types.hpp"
#include "src/ir/verify.hpp"
#include "src/ir/walk.hpp"
#include "src/passes/jam_rows.hpp"

namespace percuda::ir {
namespace {

constexpr int usual_band = 32;
constexpr int most_jammed_rows = 8;

// Lanes hold neither 128-bit integers nor arrays of their own choosing.
bool fits_lanes(const Kernel& kernel, const Block& body, const Divergence& lanes) {
  const auto suits = [](const Type& type) {
    const auto* array = std::get_if<ArrayType>(&type);
    return array ? array->origins.size() == 1 && array->storage != Storage::I128
                 : type != Type{Primitive::I128};
  };
  const auto is_local = [&](ArrayId origin) { return kernel[origin].role == Array::Role::Local; };
  bool fits = true;
  for (std::size_t at = 0; at < kernel.variables.size(); ++at) {
    fits &= !lanes.varies(static_cast<VariableId>(at)) || suits(kernel.variables[at].type);
  }
  for_each_stmt(body, [&](const Stmt& stmt) {
    if (const auto* store = stmt.as<Store>()) fits &= suits(store->array->type);
    if (const auto* update = stmt.as<Update>()) {
      fits &= std::ranges::none_of(update->array->array_type().origins, is_local);
    }
    for_each_node(stmt, [&](const ExprPtr& expr) {
      if (!lanes.varies(*expr)) return;
      fits &= suits(expr->type) && std::ranges::all_of(expr->operands, [&](const ExprPtr& operand) {
                return suits(operand->type);
              });
    });
  });
  return fits;
}

}  // namespace

bool runs_in_lanes(const Kernel& kernel, std::size_t lane_axis) {
  const Parallel* nest = parallel_loop_of(kernel);
  return nest && !kernel.has_coarse_cells && !goes_beyond_numbers(kernel.body) &&
         fits_lanes(kernel, nest->body, Divergence(kernel, nest->body, nest->axes[lane_axis].counter));
}

// The shared loads and a few temporaries need registers too.
int rows_in_registers(int register_bytes, int carried_bytes) {
  const int spare_bytes = register_bytes * 3 / 4 - gang_size * static_cast<int>(sizeof(double));
  return std::clamp(spare_bytes / (gang_size * carried_bytes), 1, most_jammed_rows);
}

CpuSchedule schedule_for_cpu(Kernel& kernel, std::size_t lane_axis, int register_bytes) {
  if (!runs_in_lanes(kernel, lane_axis)) return {};
  if (lane_axis == 0) return {lane_axis};

  Parallel& nest = *kernel.body[0].as<Parallel>();
  const Divergence lanes(kernel, nest.body, nest.axes[lane_axis].counter);
  const std::size_t row_axis = lane_axis - 1;
  const Divergence rows(kernel, nest.body, nest.axes[row_axis].counter);
  const Reuse reuse = find_reuse(kernel, nest.body, lanes, rows);
  if (!reuse.shares_lines && !reuse.shares_loads) return {lane_axis};

  int jammed = 1;
  if (reuse.shares_loads && reuse.carried_bytes > 0 && can_jam(kernel, nest, rows)) {
    jammed = rows_in_registers(register_bytes, reuse.carried_bytes);
    jam_rows(kernel, nest, row_axis, jammed);
    verify(kernel, "jam_rows");
  }
  return {lane_axis, row_axis, (usual_band + jammed - 1) / jammed * jammed, jammed};
}

}  // namespace percuda::ir
