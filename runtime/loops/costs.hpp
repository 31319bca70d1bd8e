#pragma once

// Rough costs, which decide whether an offer is taken. Work is in the operations that Geometry counts.

#include <cstdint>

namespace percuda::loops::costs {

// In seconds.
inline constexpr double serial_operation = 0.08e-9;
inline constexpr double starting_threads = 5e-6;
inline constexpr double scanning_element = 0.5e-9;  // Of a list that is lent as it is.
inline constexpr double copying_element = 3e-9;     // Out of a list, or into one.
inline constexpr double making_row = 30e-9;
inline constexpr double compiling = 0.03;  // Mostly it is found in the cache.

// A loop that does less is not worth the question.
inline constexpr double least_work = 0x1p16;
// Fractions are added by a tree from here on, whatever the engine and whatever that costs, so that the bits
// of a sum depend on its length alone.
inline constexpr double least_work_of_tree = 0x1p21;

// A GPU that is asked for by name gets even a loop this small, for this many launches of a call.
inline constexpr double least_work_on_gpu = 2000;
inline constexpr int most_idle_launches = 256;
// Fewer cells than this leave a GPU idle, which matters if each has much to do.
inline constexpr double least_cells_on_gpu = 256;
inline constexpr double most_work_of_lone_cell = 1e5;

// The steps of a time loop: a smaller one is quicker on the host than a barrier is, and a larger one hides
// its launch.
inline constexpr double least_work_of_step = 2e4;
inline constexpr double most_cells_of_step = 0x1p22;

inline constexpr std::int64_t least_sorted_length = 1 << 13;
inline constexpr std::int64_t least_length_sorted_on_gpu = 1 << 22;

}  // namespace percuda::loops::costs
