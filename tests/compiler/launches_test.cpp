#include "runtime/gpu/launches.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace percuda::tests {
namespace {

using Grid = std::vector<std::int64_t>;

std::array<std::int64_t, 3> along_xyz(devices::Dim3 size) { return {size.x, size.y, size.z}; }

// The cells, by their place in perl's order, that the threads of one launch take for their own.
std::vector<std::int64_t> cells_of(const gpu::GridPart& part, const Grid& grid) {
  std::vector<std::int64_t> cells{0};
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    const std::size_t along = grid.size() - 1 - axis;
    const std::int64_t end =
        part.first.at(axis) + along_xyz(part.blocks).at(along) * along_xyz(part.threads).at(along);
    std::vector<std::int64_t> finer;
    for (const std::int64_t outer : cells) {
      for (std::int64_t at = part.first.at(axis); at < std::min(end, grid[axis]); ++at) {
        finer.push_back(outer * grid[axis] + at);
      }
    }
    cells = std::move(finer);
  }
  return cells;
}

bool keeps_to_limits(const gpu::GridPart& part, std::size_t axes, int most_threads,
                     devices::Dim3 most_blocks) {
  const auto threads = along_xyz(part.threads);
  const auto blocks = along_xyz(part.blocks);
  for (std::size_t along = 0; along < blocks.size(); ++along) {
    if (blocks.at(along) < 1 || blocks.at(along) > along_xyz(most_blocks).at(along)) return false;
    if (along >= axes && blocks.at(along) * threads.at(along) != 1) return false;
  }
  return threads[0] * threads[1] * threads[2] <= most_threads && threads[2] <= 64;
}

TEST(Launches, CoverEachCellOnceWithinTheLimits) {
  const std::vector<Grid> grids{{1},       {31},        {257},      {2000},      {0},
                                {1, 1},    {3, 700},    {700, 3},   {33, 65},    {5, 0},
                                {1, 1, 1}, {300, 1, 1}, {7, 9, 40}, {2, 130, 2}, {0, 4, 4}};
  const devices::Dim3 most_blocks{3, 2, 2};
  for (const Grid& grid : grids) {
    std::int64_t size = 1;
    for (const std::int64_t extent : grid) size *= extent;
    for (const ir::BlockShape shape : {ir::BlockShape{1, 1}, {128, 16}, {8, 64}, {128, 256}, {32, 1024}}) {
      SCOPED_TRACE(testing::PrintToString(grid) + " with " + std::to_string(shape.threads) + " threads");
      std::vector<int> visits(size);
      const auto visit = [&](const gpu::GridPart& part) {
        EXPECT_TRUE(keeps_to_limits(part, grid.size(), shape.threads, most_blocks));
        for (const std::int64_t cell : cells_of(part, grid)) ++visits.at(cell);
      };
      gpu::for_each_launch(grid, shape, most_blocks, visit);
      gpu::for_each_launch(grid, shape, most_blocks, visit,
                           [limit = 0]() mutable { return 1 + limit++ % 7; });
      EXPECT_EQ(std::count(visits.begin(), visits.end(), 2), size);
    }
  }
}

TEST(Launches, AreAsFewAsTheDeviceAllows) {
  const auto launches_for = [](const Grid& grid) {
    int launches = 0;
    gpu::for_each_launch(grid, {32, 256}, {INT32_MAX, 65535, 65535},
                         [&](const gpu::GridPart&) { ++launches; });
    return launches;
  };
  EXPECT_EQ(launches_for({std::int64_t{1} << 36}), 1);
  EXPECT_EQ(launches_for({65535 * 8, 32}), 1);
  EXPECT_EQ(launches_for({65535 * 8 + 1, 32}), 2);
}

}  // namespace
}  // namespace percuda::tests
