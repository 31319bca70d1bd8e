#pragma once

#include "runtime/loops/operands.hpp"

namespace percuda::loops {

// A cell or a survey, with the values in a frame as its arguments.
struct BoundPart {
  TypedPart& typed;
  runtime::Call call;
};

// Gives the frame's arrays the storage that the kernel needs. Throws Declined if no grid kernel takes such
// values.
BoundPart bind(LoopCall& call, CompiledLoops::Outline& outline, Frame& frame, std::vector<std::int64_t> grid);

}  // namespace percuda::loops
