#include "runtime/gpu/launches.hpp"

#include <algorithm>

#include "src/ir/block.hpp"
#include "src/ir/walk.hpp"
#include "src/prelude/launch_shapes.hpp"

namespace percuda::gpu {
namespace {

using pc::Triple;

devices::Dim3 as_dim3(const Triple& triple) {
  return {static_cast<unsigned>(triple[0]), static_cast<unsigned>(triple[1]),
          static_cast<unsigned>(triple[2])};
}

}  // namespace

void for_each_launch(std::span<const std::int64_t> grid, ir::BlockShape shape, devices::Dim3 most_blocks,
                     const std::function<void(const GridPart&)>& launch, const BlockLimit& limit) {
  Triple extents{1, 1, 1};
  std::reverse_copy(grid.begin(), grid.end(), extents.begin());
  if (std::find(extents.begin(), extents.end(), 0) != extents.end()) return;
  const Triple block = pc::block_for(extents, shape.width, shape.threads);
  const Triple widest{most_blocks.x, most_blocks.y, most_blocks.z};
  Triple first{};
  Triple blocks{};
  const auto blocks_left = [&](std::size_t axis) {
    return std::min(widest[axis], (extents[axis] - first[axis] - 1) / block[axis] + 1);
  };
  // A launch takes several rows, or planes, only if it can take them whole.
  const auto share = [&](std::size_t axis, std::int64_t blocks_across) {
    blocks[axis] = std::clamp<std::int64_t>(limit() / blocks_across, 1, blocks_left(axis));
  };
  for (; first[2] < extents[2]; first[2] += blocks[2] * block[2], first[1] = 0) {
    share(2, blocks_left(0) * blocks_left(1));
    for (; first[1] < extents[1]; first[1] += blocks[1] * block[1], first[0] = 0) {
      share(1, blocks_left(0) * blocks[2]);
      for (; first[0] < extents[0]; first[0] += blocks[0] * block[0]) {
        share(0, blocks[1] * blocks[2]);
        GridPart part{as_dim3(blocks), as_dim3(block)};
        std::reverse_copy(first.begin(), first.begin() + std::ssize(grid), part.first.begin());
        launch(part);
      }
    }
  }
}

void for_each_launch(const schedule::Scheduled& scheduled, const ir::CallShape& call, ir::BlockShape shape,
                     devices::Dim3 most_blocks, const std::function<void(const GridPart&)>& launch,
                     const BlockLimit& limit) {
  const std::vector<int>& block = scheduled.kernel.block;
  if (block.empty() && scheduled.schedule.kind == schedule::Schedule::Kind::Cells) {
    const ir::Parallel* grid = ir::parallel_loop_of(scheduled.kernel);
    return for_each_launch(std::span(call.grid).first(grid ? grid->axes.size() : 0), shape, most_blocks,
                           launch, limit);
  }
  Triple threads{scheduled.schedule.threads(), 1, 1};
  std::reverse_copy(block.begin(), block.end(), threads.begin());
  for_each_launch(
      block.empty() ? scheduled.blocks_for(call) : ir::blocks_covering(call.grid, block), {1, 1}, most_blocks,
      [&](GridPart part) {
        part.threads = as_dim3(threads);
        launch(part);
      },
      limit);
}

}  // namespace percuda::gpu
