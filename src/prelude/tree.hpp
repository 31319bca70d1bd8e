#pragma once

// The order in which a reduction folds its cells. It depends on their number alone, so sums and products of
// fractions have the same bits on any engine.
//
// Cells, in perl's order, fill tiles of some rows of `lanes`. A lane of a tile is a strand, and is folded
// from the top down. Then neighbouring strands are folded in pairs, and those in pairs, until one is left. So
// a thread or a block may take any aligned power of two of them, and neighbouring threads or SIMD lanes read
// neighbouring elements.

#include "src/prelude/base.hpp"

namespace pc {

struct Tree {
  static constexpr u64 lanes = 1024;
  static constexpr u64 most_tiles = 8192;

  u64 cells;
  u64 rows;

  // Strands grow only once there are enough of them to fill a GPU.
  static PC_FUNCTION Tree of(u64 cells) {
    const u64 wanted = cells >> 20 < 16 ? cells >> 20 : 16;
    const u64 needed = cells == 0 ? 1 : (cells - 1) / (lanes * most_tiles) + 1;
    return {cells, wanted < needed ? needed : wanted};
  }

  // How many spans of that many strands have cells.
  PC_FUNCTION u64 spans(u64 span) const {
    const u64 strands = rows == 1 ? cells : ((cells - 1) / (lanes * rows) + 1) * lanes;
    return (strands + span - 1) / span;
  }

  PC_FUNCTION u64 first_cell(u64 strand) const { return strand / lanes * lanes * rows + strand % lanes; }
  // The strand's cells are `lanes` apart, and below this.
  PC_FUNCTION u64 end_cell(u64 strand) const {
    const u64 end = (strand / lanes + 1) * lanes * rows;
    return end < cells ? end : cells;
  }
};

// Limits that a launch on a GPU keeps to.
[[maybe_unused]] constexpr u64 most_partial_totals = 4 * Tree::most_tiles;
[[maybe_unused]] constexpr u64 most_cells_of_block = 1 << 23;  // If it has bins that never carry.

// Device memory through which the blocks of one launch work together. Two sets of partial totals follow it.
struct alignas(16) Board {
  u64 arrivals[2];  // NOLINT(modernize-avoid-c-arrays): no system headers here.
  u32 finished_blocks;
  // If the grid is launched again and again in time slices: the blocks whose turn it is. Else zeros.
  u32 first_of_slice;
  u32 blocks_of_slice;
};

}  // namespace pc
