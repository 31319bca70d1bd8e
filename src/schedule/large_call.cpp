#include "src/schedule/large_call.hpp"

#include <algorithm>

#include "src/analysis/uses.hpp"
#include "src/ir/walk.hpp"
#include "src/passes/count_loops.hpp"
#include "src/schedule/inspect.hpp"
#include "src/schedule/straighten.hpp"

namespace percuda::schedule {
namespace {

// Whether it is added to a subscript, and so is no size.
bool is_offset(const ir::Kernel& kernel, ir::VariableId input) {
  const ir::VariableSet fixed = fixed_for_a_cell(kernel);
  bool found = false;
  ir::for_each_stmt(kernel.body, [&](const ir::Stmt& stmt) {
    ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) {
      if (!expr->is(ir::Op::Row) && !expr->is(ir::Op::Load)) return;
      const std::optional<Polynomial> subscript = polynomial_of(kernel, fixed, *expr->operands[1]);
      found |= subscript && subscript->stride(input) == Polynomial(1);
    });
  });
  return found;
}

std::int64_t large_side(std::size_t axes) { return axes == 1 ? 1 << 20 : axes == 2 ? 4096 : 512; }

}  // namespace

LargeCall::LargeCall(const ir::Kernel& kernel) : LargeCall(kernel, large_side(grid_of(kernel).axes.size())) {}

LargeCall::LargeCall(const ir::Kernel& kernel, std::int64_t side) {
  const std::size_t axes = grid_of(kernel).axes.size();
  shape_.grid.assign(axes, side);
  ir::Kernel straight = kernel;
  ir::count_loops(straight);
  straighten(straight);
  for (const ir::Input& input : kernel.inputs) {
    shape_.inputs.emplace_back(Number::integer(is_offset(straight, input.variable) ? 0 : side));
  }

  // An array that only constants subscript at its last level is just long enough for them. One of one
  // dimension may be a flattened grid.
  std::vector<std::int64_t> last_extents(kernel.arrays.size());
  for (const ir::Access& access : ir::accesses_in(straight.body)) {
    const auto* known = access.index->as<ir::Constant>();
    for (const ir::ArrayId array : access.origins()) {
      const std::int64_t large = kernel[array].rank == 1 && axes == 2 ? side * side : side;
      std::int64_t& last = last_extents[ir::index_of(array)];
      last = std::max(last, known ? static_cast<std::int64_t>(known->value.as_integer()) + 1 : large);
    }
  }
  for (std::size_t at = 0; at < kernel.arrays.size(); ++at) {
    extents_.emplace_back(kernel.arrays[at].rank, side);
    if (last_extents[at] > 0) extents_.back().back() = last_extents[at];
  }
  shape_.shapes.assign(extents_.begin(), extents_.end());
}

}  // namespace percuda::schedule
