#pragma once

#include "runtime/runner/specialisation.hpp"
#include "src/driver/options.hpp"

namespace percuda::runtime {

// The device of an engine that has one, or else null. Throws Code::Unavailable or Code::Fork.
devices::Device* named_device(Engine engine, std::optional<int> ordinal);
Engine engine_of(const devices::Device& device);

// What `auto` runs on the host, or null for the interpreter.
const CompiledGrid* cpu_kernel_if_available(Specialisation& kernel, const Call& call);

// A plain kernel's serial code, or null for the interpreter.
const host::HostKernel* host_kernel_if_available(Specialisation& kernel, const Call& call);

// The GPU that `auto` takes for this call, or null for the host. A small call does not start CUDA, and
// data that is on a GPU stays there.
devices::Device* gpu_worth_using(Specialisation& kernel, const Call& call, std::optional<int> wanted_device);
// The same for a job whose arrays are among the call's.
devices::Device* gpu_worth_using(const cost::Job& job, cost::History& history, int earlier_calls,
                                 const Call& call, std::optional<int> wanted_device);

// What the cost model needs to know. None of these starts CUDA.
cost::Machine this_machine();
cost::Job arrays_of(const ir::Kernel& kernel, const Call& call);
void add_array(cost::Job& job, const Array& array, bool is_written);

}  // namespace percuda::runtime
