#include "src/ir/block.hpp"

#include <fmt/core.h>

#include <functional>
#include <numeric>

#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/support/text.hpp"

namespace percuda::ir {
namespace {

std::string spelt_coordinates(std::span<const std::int64_t> coordinates) {
  std::vector<std::string> numbers;
  for (const std::int64_t coordinate : coordinates) numbers.push_back(std::to_string(coordinate));
  return numbers.size() == 1 ? numbers[0] : "(" + joined(numbers, ", ") + ")";
}

}  // namespace

int threads_in(std::span<const int> block) {
  return std::accumulate(block.begin(), block.end(), 1, std::multiplies<>{});
}

std::vector<std::int64_t> blocks_covering(std::span<const std::int64_t> grid, std::span<const int> block) {
  std::vector<std::int64_t> blocks(grid.begin(), grid.end());
  for (std::size_t axis = 0; axis < block.size(); ++axis) {
    blocks[axis] = (grid[axis] + block[axis] - 1) / block[axis];
  }
  return blocks;
}

std::vector<std::int64_t> coordinates_of(std::uint64_t place, std::span<const std::int64_t> extents) {
  std::vector<std::int64_t> coordinates(extents.size());
  for (std::size_t axis = extents.size(); axis-- > 0; place /= extents[axis]) {
    coordinates[axis] = static_cast<std::int64_t>(place % extents[axis]);
  }
  return coordinates;
}

std::int64_t padded_bytes(Storage storage, std::span<const std::int64_t> shape) {
  constexpr std::int64_t alignment = 16;
  const std::int64_t bytes = std::accumulate(
      shape.begin(), shape.end(), static_cast<std::int64_t>(info(storage).bytes), std::multiplies<>{});
  return (bytes + alignment - 1) / alignment * alignment;
}

bool is_meeting(const Stmt& stmt) {
  using enum Routine;
  const auto* perform = stmt.as<Perform>();
  if (!perform) return false;
  const Routine routine = perform->routine;
  return routine == SyncThreads || routine == Shuffle || routine == ShuffleUp || routine == ShuffleDown ||
         routine == ShuffleXor || routine == Ballot;
}

bool has_meetings(std::span<const Stmt> block) {
  bool found = false;
  for_each_stmt(block, [&](const Stmt& stmt) { found |= is_meeting(stmt); });
  return found;
}

Fault skipped(const Stmt& meeting) {
  const Routine routine = meeting.as<Perform>()->routine;
  const bool is_barrier = routine == Routine::SyncThreads;
  return {meeting.span,
          Code::Race,
          {fmt::format("skipped {}: some threads of the {} do not reach this `{}`",
                       is_barrier                   ? "barrier"
                       : routine == Routine::Ballot ? "ballot"
                                                    : "shuffle",
                       is_barrier ? "block" : "warp", name_of(routine))},
          "the interp engine names the threads"};
}

std::string ThreadNames::thread(std::uint64_t place_in_block) const {
  return spelt_coordinates(coordinates_of(place_in_block, block_));
}

std::string ThreadNames::block(std::uint64_t place_in_grid) const {
  return spelt_coordinates(coordinates_of(place_in_grid, blocks_));
}

Note ThreadNames::note_for(std::uint64_t number) const {
  const std::uint64_t in_grid = number / (threads_ + 1);
  const std::uint64_t in_block = number % (threads_ + 1);
  if (in_block == static_cast<std::uint64_t>(threads_)) return {std::nullopt, "in block " + block(in_grid)};

  const std::vector<std::int64_t> outer = coordinates_of(in_grid, blocks_);
  const std::vector<std::int64_t> inner = coordinates_of(in_block, block_);
  std::vector<std::string> subscripts;
  for (std::size_t axis = 0; axis < outer.size(); ++axis) {
    subscripts.push_back(fmt::format("${} = {}", "xyz"[axis], outer[axis] * block_[axis] + inner[axis]));
  }
  return {std::nullopt, fmt::format("in the cell ({}), which is thread {} of block {}",
                                    joined(subscripts, ", "), thread(in_block), block(in_grid))};
}

}  // namespace percuda::ir
