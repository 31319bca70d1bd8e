#pragma once

#include <cstdint>

namespace percuda::devices {

class Device;  // NOLINT(bugprone-forward-declaration-namespace): both namespaces have one.
class Event;

// No two devices of a process have an address in common.
enum class DevicePointer : std::uint64_t {};

// A CUstream or a cudaStream_t. The default is the legacy stream, which is ordered with every blocking one.
// An OpenCL device has one queue, for which any stream stands.
enum class Stream : std::uintptr_t { Default = 0 };

// A freed workspace is kept for the next one, so that a kernel's later calls need not ask the driver for
// memory.
enum class Purpose { Data, Workspace };

constexpr DevicePointer operator+(DevicePointer pointer, std::uint64_t bytes) {
  return DevicePointer{static_cast<std::uint64_t>(pointer) + bytes};
}

struct Dim3 {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;
};

}  // namespace percuda::devices
