#pragma once

// Grids, and the tests by which a launcher chooses a kernel.

#include <cmath>
#include <initializer_list>

#include "src/prelude/launch_shapes.hpp"

namespace pc {

// The arithmetic of the tests before a launch, which must not overflow.
inline i128 clamped(i128 value) { return std::clamp(value, -(i128{1} << 100), i128{1} << 100); }
inline i128 clamped_product(i128 left, i128 right) {
  const double rough = static_cast<double>(left) * static_cast<double>(right);
  return std::fabs(rough) < 0x1p101 ? clamped(left * right) : (rough < 0 ? -1 : 1) * (i128{1} << 100);
}

// Extents by Perl's axes: $x, $y and $z. The last axis runs along CUDA's x.
struct Grid {
  int rank = 0;
  std::int64_t extents[3] = {1, 1, 1};

  Grid() = default;
  Grid(std::initializer_list<std::int64_t> given) {
    for (const std::int64_t extent : given) extents[rank++] = extent;
  }
  std::int64_t operator[](int axis) const { return extents[axis]; }
  u64 count() const { return u64(extents[0]) * extents[1] * extents[2]; }
  Triple in_cuda_order() const {
    Triple sides{1, 1, 1};
    std::reverse_copy(extents, extents + rank, sides.begin());
    return sides;
  }
};

// A cell.
struct Point {
  i128 x, y, z;
};

// Whether an offset, which is linear in each counter, is inside an array for all cells.
template <class Offset>
bool stays_within(i128 size, const Grid& grid, Offset offset_at) {
  for (int corner = 0; corner < 8; ++corner) {
    const auto edge = [&](int axis) { return corner >> axis & 1 ? grid[axis] - 1 : 0; };
    const i128 offset = offset_at(Point{edge(0), edge(1), edge(2)});
    if (offset < 0 || offset >= size) return false;
  }
  return true;
}

// Whether an offset with these strides differs between any two cells.
inline bool differs_between_cells(const Grid& grid, std::array<i128, 3> strides) {
  std::array<std::pair<i128, i128>, 3> steps;  // Their length, and how many there are.
  for (int axis = 0; axis < 3; ++axis)
    steps[axis] = {std::max(strides[axis], -strides[axis]), grid[axis] - 1};
  std::sort(steps.begin(), steps.end());
  i128 reach = 0;
  for (const auto& [length, count] : steps) {
    if (count > 0 && length <= reach) return false;
    reach += length * count;
  }
  return true;
}

// For wide loads and stores.
template <class... Elements>
bool start_aligned(const Elements*... arrays) {
  return ((reinterpret_cast<std::uintptr_t>(arrays) % 16 == 0) && ...);
}

}  // namespace pc
