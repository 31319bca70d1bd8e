#pragma once

// `auto` never fails because of the GPU. Whatever it sends there goes through these functions, and runs on
// the host if they say no. An engine that is asked for by name does not use them, and so reports the error.

#include <span>

#include "runtime/runner/specialisation.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::runtime {

// Whether another engine might do better. If it cannot, it will find the same error.
bool may_be_the_gpus_fault(const Error& error);

// For a cost model: false if the GPU is known to be missing, too old, or of late too busy to open. It takes
// nanoseconds, and does not start CUDA, so true is only a hope.
bool gpu_is_usable(int ordinal);

bool has_started_gpu();
// Starts CUDA, or where that has no GPU, OpenCL. Null if that GPU cannot run kernels now.
devices::Device* open_gpu(int ordinal);

struct ArrayUse {
  Array& array;
  Access access;
};

// Runs `work`, which uses those arrays on the device, and ends with it. False means that the arrays do not
// fit or that the GPU has failed, and that they hold what they held before. Errors of the kernel itself are
// passed on. So is a failure after the GPU has begun to write an array of which it had the only copy.
bool try_on_gpu(devices::Device& device, std::span<const ArrayUse> arrays, FunctionRef<void()> work);

// The same for one call of a kernel, which `work` compiles or runs with the call that it is given. After a
// failure nothing has been printed, and for a while the kernel is not tried again.
bool try_on_gpu(devices::Device& device, devices::Stream stream, Specialisation& kernel, const Call& call,
                FunctionRef<void(const Call&)> work);

}  // namespace percuda::runtime
