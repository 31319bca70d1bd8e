#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "src/schedule/candidates.hpp"
#include "src/schedule/patches.hpp"
#include "src/schedule/tiles.hpp"
#include "src/schedule/walks.hpp"

namespace percuda::schedule {

// A kernel, with all that a printer needs to lay it out by a schedule.
struct Scheduled {
  Schedule schedule;
  ir::Kernel kernel;  // Its body is still that of one cell.
  std::variant<std::monostate, PatchPlan, TilePlan, WalkPlan> plan;

  // Whether it may serve another call as well.
  bool suits(const ir::CallShape& call) const;
  // Whether it would give that call's results, if perhaps slowly. The arrays must be as well aligned.
  bool is_right_for(const ir::CallShape& call) const {
    return std::holds_alternative<PatchPlan>(plan) || suits(call);
  }
  // Unless it is of Cells: the cells that a block takes along each axis, how many a row's first block may
  // leave unused, and so how many blocks there are along each axis.
  std::vector<std::int64_t> cells_of_block() const;
  int overhang() const;
  std::vector<std::int64_t> blocks_for(const ir::CallShape& call) const;
};

// Nothing if the schedule does not fit the kernel, or does not suit the call.
std::optional<Scheduled> apply(const Schedule& schedule, const ir::Kernel& kernel, const ir::CallShape& call);
// The first candidate that applies.
Scheduled choose(const ir::Kernel& kernel, const ir::CallShape& call, const Target& target);

// What a large GPU would do with the call, in words.
std::string describe_choice(const ir::Kernel& kernel, const ir::CallShape& call);

}  // namespace percuda::schedule
