#pragma once

// For a loop in which each lane walks along a row of its own, as in a matrix by a vector. The gang reads some
// trips of each row at once, transposes them into a window, and later writes back what it has changed there.

#include <cstdint>
#include <optional>
#include <vector>

#include "src/schedule/places.hpp"

namespace percuda::schedule {

inline constexpr int trips_of_window = 32;

struct RowWindow {
  Place place;  // Of the access that is first in memory.
  Polynomial across;
  bool goes_up = true;
  std::int64_t span = 0;  // How far beyond `place` the last access is.
  bool is_loaded = false;
  std::optional<std::int64_t> stored;  // How far beyond `place` each trip stores.

  // How far beyond `place` the other is, if it is in this window.
  std::optional<std::int64_t> column_of(const Place& other) const;
};

bool is_too_short_to_stage(const ir::For& loop);

// `loop` is a For.
std::vector<RowWindow> find_row_windows(const ir::Kernel& kernel, const Places& places,
                                        const ir::Divergence& lanes, const ir::Stmt& loop);

}  // namespace percuda::schedule
