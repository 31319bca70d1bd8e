#pragma once

#include "runtime/runner/specialisation.hpp"

namespace percuda::runtime {

bool has_cpu_engine();

// The GPU that `auto` takes for this call, or null for the host. A small call does not start CUDA, and
// data that is on a GPU stays there.
cuda::Device* gpu_worth_using(Specialisation& kernel, const Call& call, std::optional<int> wanted_device);

}  // namespace percuda::runtime
