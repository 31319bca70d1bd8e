#pragma once

// How many threads and blocks a launch takes. The gpu engine and standalone launchers share this host code.

#include <algorithm>
#include <array>
#include <cstdint>

#include "src/prelude/tree.hpp"

namespace pc {

// Along CUDA's x, y and z.
using Triple = std::array<std::int64_t, 3>;

// How many parts of that size it takes to cover the whole.
inline std::int64_t parts_in(std::int64_t whole, std::int64_t part) { return (whole + part - 1) / part; }

// A block of up to `threads` threads, which prefers to be `width` wide. What short axes cannot use goes back
// to x.
inline Triple block_for(const Triple& extents, std::int64_t width, std::int64_t threads) {
  constexpr std::int64_t most_along_z = 64;
  const auto covering = [](std::int64_t extent, std::int64_t most) {
    std::int64_t side = 1;
    while (side < std::min(extent, most)) side *= 2;
    return side;
  };
  Triple block{covering(extents[0], std::min(width, threads)), 1, 1};
  block[1] = covering(extents[1], threads / block[0]);
  block[0] = covering(extents[0], threads / block[1]);
  block[2] = covering(extents[2], std::min(most_along_z, threads / (block[0] * block[1])));
  return block;
}

// No launch can say how many blocks may be resident, but each can claim its share of shared memory.
inline unsigned bytes_to_limit_residence(int warps, int threads, int bytes_of_multiprocessor) {
  constexpr int reserved_for_block = 1 << 10;
  constexpr int most_for_block = 48 << 10;
  const int share = bytes_of_multiprocessor / std::max(warps * 32 / threads, 1);
  return std::clamp(share / reserved_for_block * reserved_for_block - reserved_for_block, 0, most_for_block);
}

// The most terms of an ordered sum that one pass over the GPU takes, and that its workspace is made for.
inline constexpr u64 longest_round_of_sum = u64{1} << 27;

// For a time loop of light cells. Each block makes its barriers slower.
inline std::int64_t blocks_for_steps(std::int64_t cells, std::int64_t threads, std::int64_t multiprocessors) {
  constexpr std::int64_t cells_of_thread = 8;  // From which a second block on each multiprocessor pays.
  const std::int64_t waves =
      parts_in(cells, std::max<std::int64_t>(multiprocessors, 1) * threads * cells_of_thread);
  return std::min(parts_in(cells, threads), waves * multiprocessors);
}

// A grid whose blocks stride over the cells, and gather totals or histograms.
struct Gathering {
  u64 span;  // The cells that a block takes at a time.
  bool follows_tree;
  bool has_long_cells;
  bool has_totals;
  u64 histograms;

  // The shared memory of a block, if this histogram asks for the most. Bins pay if each is hit several
  // times, and so does each copy of them.
  unsigned bytes_for_bins(u64 cells, u64 bins, u64 bytes_of_bin) const {
    constexpr u64 most_bytes = 40 << 10;  // What any card gives a block, less the totals' part.
    constexpr u64 fewest_hits = 8;
    if (bins == 0) return 0;
    const u64 bytes = bins * bytes_of_bin;
    u64 copies = 32;
    while (copies * bytes > most_bytes / histograms - 8) copies /= 2;
    while (!has_long_cells && copies * bins * fewest_hits > cells) copies /= 2;
    return static_cast<unsigned>((copies * bytes + 7) / 8 * 8 * histograms);
  }

  // `resident` is how many blocks the GPU runs at once.
  unsigned blocks_for(u64 cells, unsigned shared_bytes, u64 resident) const {
    const u64 spans = follows_tree ? Tree::of(cells).spans(span) : (cells - 1) / span + 1;
    // The hardware evens out many blocks that differ, but each has its bins and its totals to hand in.
    const bool wants_many = shared_bytes == 0 && (follows_tree || has_long_cells);
    const u64 fewest = (cells - 1) / (most_cells_of_block / 2) + 1;
    const u64 wanted = std::max(wants_many ? most_partial_totals : resident, fewest);
    return static_cast<unsigned>(
        std::min({spans, wanted, has_totals ? most_partial_totals : u64{INT32_MAX}}));
  }
};

}  // namespace pc
