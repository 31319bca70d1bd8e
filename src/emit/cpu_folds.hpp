#pragma once

#include <string>

#include "src/collective/cpu_plan.hpp"
#include "src/emit/emitted.hpp"

namespace percuda::emit {

// C++ to go after a kernel's. Its entry settles the totals, and it has a function `u64 NAME(u64* strands, u64
// count)` for each fold. It gives the bits of their total by the tree, and leaves each as the identity. The
// count is a power of two, and a gang at least.
Emitted print_settlement(const ir::CpuReductions& reductions);
std::string name_of_cpu_fold(std::size_t number);

}  // namespace percuda::emit
