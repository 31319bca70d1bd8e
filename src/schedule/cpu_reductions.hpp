#pragma once

#include <optional>
#include <vector>

#include "src/schedule/reductions.hpp"

namespace percuda::schedule {

// How a grid's reductions run on a CPU. Each cell folds its parts into arrays of strands, which come after
// the kernel's own arrays: at its number in perl's order, less the kernel's last input.
struct CpuReductions {
  std::vector<Fold> folds;
  bool follow_tree = false;
  ir::Kernel epilogue;  // Serial. The totals come after the kernel's own inputs.
};

// Nothing, and no change, if it has no reductions.
std::optional<CpuReductions> reduce_into_strands(ir::Kernel& kernel);

// Drops the overflow checks from small steps of counts, in arrays whose elements are all within 2**62 of
// zero. To get further would take days.
void count_without_checks(ir::Kernel& kernel, const std::vector<bool>& has_headroom);

// Turns `element = test ? value : element` into a branch, if the test is on the cell's place and not on data.
// Whole gangs then take it or skip it.
void skip_idle_stores(ir::Kernel& kernel);

}  // namespace percuda::schedule
