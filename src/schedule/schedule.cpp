#include "src/schedule/schedule.hpp"

#include <fmt/core.h>

namespace percuda::schedule {
namespace {

std::string rectangle(int height, int width, bool is_flat) {
  return is_flat ? std::to_string(width) : fmt::format("{} by {}", height, width);
}

}  // namespace

std::string describe(const Schedule& schedule) {
  const auto& [kind, across, down, columns, rows, depth, resident_warps, uses_tensor_cores] = schedule;
  if (kind == Schedule::Kind::Walks) {
    return fmt::format("walks of {} in a block, with {} helpers for each cell, {} trips at a time",
                       across == 1 ? "one cell" : fmt::format("{} cells", across), down, depth);
  }
  const bool is_flat = down == 1 && rows == 1;
  if (kind == Schedule::Kind::Strips)
    return fmt::format("strips of {} cells, one for each work-item", rectangle(rows, columns, is_flat));
  const std::string own = schedule.cells() == 1
                              ? "one cell for each thread"
                              : rectangle(rows, columns, is_flat) + " cells for each thread";
  std::string text = kind == Schedule::Kind::Tiles
                         ? fmt::format("tiles of {} cells through shared memory, {}",
                                       rectangle(down * rows, across * columns, is_flat), own)
                         : fmt::format("{}, in blocks of {} threads", own, rectangle(down, across, is_flat));
  if (kind == Schedule::Kind::Patches && columns > 1) text += ", with wide loads and stores";
  if (uses_tensor_cores) text += ", on tensor cores";
  if (depth > 1) text += fmt::format(", {} trips at a time", depth);
  if (resident_warps > 0) text += fmt::format(", at most {} warps on a multiprocessor", resident_warps);
  return text;
}

}  // namespace percuda::schedule
