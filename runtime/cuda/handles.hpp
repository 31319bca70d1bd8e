#pragma once

#include "runtime/devices/handles.hpp"

namespace percuda::cuda {

class Device;

using devices::DevicePointer;
using devices::Dim3;
using devices::Stream;

}  // namespace percuda::cuda
