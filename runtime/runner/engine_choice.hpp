#pragma once

#include "runtime/runner/specialisation.hpp"

namespace percuda::runtime {

// What `auto` runs on the host, or null for the interpreter.
const CompiledGrid* cpu_kernel_if_available(Specialisation& kernel, const Call& call);

// A plain kernel's serial code, or null for the interpreter.
const host::HostKernel* host_kernel_if_available(Specialisation& kernel, const Call& call);

// The GPU that `auto` takes for this call, or null for the host. A small call does not start CUDA, and
// data that is on a GPU stays there.
cuda::Device* gpu_worth_using(Specialisation& kernel, const Call& call, std::optional<int> wanted_device);

}  // namespace percuda::runtime
