// The offloads of a plain kernel, as a standalone file runs them. See parallel/offload.hpp.

#pragma once

#include <map>
#include <optional>
#include <set>
#include <variant>

#include "src/parallel/offload.hpp"
#include "src/standalone/versions.hpp"

namespace percuda::standalone {

struct Loop {
  parallel::Offload offload;                // Its control code knows that it runs on a GPU.
  std::map<std::size_t, Repertoire> parts;  // Those that the control code launches, by their numbers.
  std::set<ir::ArrayId> arrays;             // Those that it needs.
  std::size_t bytes_for_scans = 0;          // Of the board.
  bool waits = false;                       // It needs more of the host than launches on the caller's arrays.
  bool is_nest = false;  // It has been reordered, so its first grid says little of its work.

  // Whether it is one of the arrays that the kernel was called with.
  bool is_callers(ir::ArrayId array) const;
  // Whether it may leave a call to the loops inside it, which would then do well on the GPU.
  bool needs_inner_loops() const;
  // The variable of the control code that takes the operand, if that is a number.
  std::optional<ir::VariableId> input_for(std::size_t operand) const;
};

using Loops = std::map<std::size_t, Loop>;  // By the offload's number.

std::variant<Loop, Obstacle> prepare_loop(parallel::Offload offload, bool sizes_are_small);

// What a routine's constant operand stands for.
inline std::size_t number_in(const ir::ExprPtr& operand) {
  return static_cast<std::size_t>(operand->as<ir::Constant>()->value.as_integer());
}
inline ir::ArrayId array_in(const ir::ExprPtr& operand) {
  return static_cast<ir::ArrayId>(number_in(operand));
}

}  // namespace percuda::standalone
