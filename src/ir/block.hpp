#pragma once

// A block-level kernel is one Parallel whose cells are threads, in blocks of a fixed shape. The threads of a
// block have its Shared arrays in common, and wait for each other at meetings: barriers, shuffles and
// ballots.
//
// Errors and prints come in the order of threads' numbers. Those go block by block, the last axis fastest,
// and after each block's threads there is one more number, for an error of the block as a whole.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// What every GPU allows.
inline constexpr int most_threads_in_block = 1024;
inline constexpr int most_threads_along_first_of_three = 64;
inline constexpr std::int64_t most_shared_bytes = 48 << 10;

int threads_in(std::span<const int> block);
// How many blocks there are along each axis. With no shape for a block, that is the grid itself.
std::vector<std::int64_t> blocks_covering(std::span<const std::int64_t> grid, std::span<const int> block);
// The indices of the item at this place in a box, counted with the last axis fastest.
std::vector<std::int64_t> coordinates_of(std::uint64_t place, std::span<const std::int64_t> extents);

// Rounded up to what keeps the next array aligned.
std::int64_t padded_bytes(Storage storage, std::span<const std::int64_t> shape);

bool is_meeting(const Stmt& stmt);
bool has_meetings(std::span<const Stmt> block);
// The error of a meeting that some threads do not come to, from an engine that cannot say which.
Fault skipped(const Stmt& meeting);

// Names threads as `thread_index` and `block_index` do: "5", or "(0, 5)".
class ThreadNames {
 public:
  ThreadNames(std::span<const std::int64_t> grid, std::span<const int> block)
      : block_(block.begin(), block.end()),
        blocks_(blocks_covering(grid, block)),
        threads_(threads_in(block)) {}

  std::string thread(std::uint64_t place_in_block) const;
  std::string block(std::uint64_t place_in_grid) const;
  // Where an error with this number happened.
  Note note_for(std::uint64_t number) const;

 private:
  std::vector<std::int64_t> block_;
  std::vector<std::int64_t> blocks_;
  int threads_;
};

}  // namespace percuda::ir
