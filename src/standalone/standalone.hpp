// A grid kernel as CUDA that needs nothing of PerCUDA: the kernels, and C functions that launch them.
// Both functions refuse a kernel that needs the runtime, such as one that prints.

#pragma once

#include <string>
#include <string_view>

#include "src/analysis/call_shape.hpp"
#include "src/driver/program.hpp"
#include "src/passes/pipeline.hpp"

namespace percuda::standalone {

// How both files start.
inline constexpr std::string_view banner = "// Made by `percudac compile --standalone`";

// A kernel, typed for one signature.
struct Subject {
  const Program& program;
  const Signature& signature;
  const ir::Plan& plan;
  // One call. If it is `typical`, the user gave it, and the schedules are chosen for its like too.
  const ir::CallShape& call;
  bool is_typical;
};

// For C and C++.
std::string header(const Subject& subject);
// It declares the launchers itself, so it builds without the header.
std::string source(const Subject& subject);

}  // namespace percuda::standalone
