#pragma once

#include <string>

#include "src/emit/emitted.hpp"
#include "src/schedule/cpu_reductions.hpp"

namespace percuda::emit {

// C++ to go after a kernel's. Its entry finalises the totals, and it has a function `u64 NAME(u64* strands,
// u64 count)` for each fold. It gives the bits of their total by the tree, and leaves each as the identity.
// The count is a power of two, and a gang at least.
Emitted print_epilogue(const schedule::CpuReductions& reductions);
std::string name_of_cpu_fold(std::size_t number);

}  // namespace percuda::emit
