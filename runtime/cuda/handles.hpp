#pragma once

#include "runtime/devices/handles.hpp"

namespace percuda::cuda {

class Device;  // NOLINT(bugprone-forward-declaration-namespace): both namespaces have one.

using devices::DevicePointer;
using devices::Dim3;
using devices::Stream;

}  // namespace percuda::cuda
