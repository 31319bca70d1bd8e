#pragma once

#include <cstdint>
#include <string>

namespace percuda::schedule {

inline constexpr int warp_size = 32;

// How a grid's cells are dealt to a GPU's threads. Every schedule keeps each cell's order of operations.
struct Schedule {
  enum class Kind {
    Cells,    // One for each thread.
    Patches,  // Neighbours share a thread, and its wide loads and stores. See patches.hpp.
    Tiles,    // A block's cells go round a loop together, and share what it loads. See tiles.hpp.
    Walks,    // One thread takes a cell round its loops, and helpers load and store for it. See walks.hpp.
    Strips,   // For a processor: a block is one thread, which loops over neighbouring cells in perl's order.
  };

  Kind kind = Kind::Cells;
  int across = 1;   // The threads of a block, side by side along a row,
  int down = 1;     // and one below another. These two are powers of two.
  int columns = 1;  // The cells of a thread, likewise.
  int rows = 1;
  int depth = 1;           // The trips of a loop that are taken at a time.
  int resident_warps = 0;  // The most that a multiprocessor is to run at once, if there is a limit.
  bool uses_tensor_cores = false;

  // Walks have `across` cells in a block, whose own threads are its first warp, and `down` helpers for each.
  int threads() const { return across * down + (kind == Kind::Walks ? warp_size : 0); }
  int cells() const { return columns * rows; }
  bool operator==(const Schedule&) const = default;
};

// In words. No two schedules that are candidates for one call have the same.
std::string describe(const Schedule& schedule);

}  // namespace percuda::schedule
