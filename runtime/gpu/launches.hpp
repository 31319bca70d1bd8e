#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>

#include "runtime/devices/device.hpp"
#include "src/passes/gpu_schedule.hpp"
#include "src/schedule/choose.hpp"

namespace percuda::gpu {

// Part of a grid that one launch covers.
struct GridPart {
  devices::Dim3 blocks;
  devices::Dim3 threads;
  std::array<std::int64_t, 3> first{};  // By the grid's axis.

  std::int64_t block_count() const { return std::int64_t{blocks.x} * blocks.y * blocks.z; }
};

// The most blocks that the next launch may have.
using BlockLimit = std::function<std::int64_t()>;
inline std::int64_t no_block_limit() { return INT64_MAX; }

// Covers a grid, whose last axis runs along CUDA's x, with as few launches as the device's limits allow.
void for_each_launch(std::span<const std::int64_t> grid, ir::BlockShape shape, devices::Dim3 most_blocks,
                     const std::function<void(const GridPart&)>& launch,
                     const BlockLimit& limit = no_block_limit);
// The same for a scheduled kernel. For patches, tiles and a block-level kernel, `first` counts blocks.
void for_each_launch(const schedule::Scheduled& scheduled, const ir::CallShape& call, ir::BlockShape shape,
                     devices::Dim3 most_blocks, const std::function<void(const GridPart&)>& launch,
                     const BlockLimit& limit = no_block_limit);

}  // namespace percuda::gpu
