// A grid kernel as CUDA that needs nothing of PerCUDA: the kernels, and a C function that launches them.
// Both functions refuse a kernel that needs the runtime, such as one that prints.

#pragma once

#include <string>
#include <string_view>

#include "src/kernel/program.hpp"
#include "src/passes/pipeline.hpp"

namespace percuda::standalone {

// How both files start.
inline constexpr std::string_view banner = "// Made by `percudac compile --standalone`";

// For C and C++.
std::string header(const Program& program, const Signature& signature, const ir::Plan& plan);
// It declares the launcher itself, so it builds without the header.
std::string source(const Program& program, const Signature& signature, const ir::Plan& plan);

}  // namespace percuda::standalone
