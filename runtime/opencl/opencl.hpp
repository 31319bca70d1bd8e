#pragma once

// OpenCL starts once in a process, on first use. A child that is forked after that cannot use it.

#include <string>
#include <vector>

#include "runtime/devices/device.hpp"

namespace percuda::opencl {

struct Description {
  devices::DeviceProperties properties;
  std::string platform;
  std::string version;
};

// The devices of all platforms by their ordinals: GPUs with memory of their own first, and processors last.
// These two start OpenCL, and throw Code::Unavailable or Code::Fork.
std::vector<Description> describe_devices();
devices::Device& open_device(int ordinal);

// These two take nanoseconds, and start nothing. So true is only a hope.
bool may_have_gpu();
bool has_started();

}  // namespace percuda::opencl
