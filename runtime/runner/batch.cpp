#include "runtime/runner/batch.hpp"

#include <algorithm>
#include <optional>

#include "runtime/cpu/boxes.hpp"

namespace percuda::runtime {

Batch::Batch(const Call& whole, std::uint64_t first, std::uint64_t most_cells) : call_(whole) {
  const std::vector<std::int64_t>& grid = whole.shape.grid;
  std::optional<Box> box;
  cpu::for_each_box_of_cells(grid, first, first + std::min(most_cells, product_of(grid) - first),
                             [&](const Box& next) { box = box.value_or(next); });
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    call_.shape.grid[axis] = box->end.at(axis) - box->first.at(axis);
    call_.shape.inputs.emplace_back(Number::integer(box->first.at(axis)));
    call_.shape.inputs.emplace_back(Number::integer(call_.shape.grid[axis]));
  }
  call_.whole_grid = grid;
  call_.cells_before = first;
}

void put_array(Call& call, ir::ArrayId id, ArrayPtr array) {
  const std::size_t at = ir::index_of(id);
  call.arrays.resize(std::max(call.arrays.size(), at + 1));
  call.shape.shapes.resize(call.arrays.size());
  call.shape.shapes[at] = array->shape();
  call.arrays[at] = std::move(array);
}

void copy_written_arrays(Call& call, const ir::Kernel& kernel, std::size_t count) {
  for (std::size_t at = 0; at < count; ++at) {
    if (call.arrays[at] && kernel.arrays[at].written) call.arrays[at] = call.arrays[at]->copy();
  }
}

bool run_slice(FunctionRef<void()> run) {
  try {
    run();
  } catch (const Error& error) {
    if (error.diagnostic().code != Code::Died) throw;
    return false;
  }
  return true;
}

}  // namespace percuda::runtime
