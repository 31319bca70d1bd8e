#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <string_view>

#include "runtime/cuda/handles.hpp"

namespace percuda::cuda {

// The device memory that a program allocates and frees by hand. It bypasses the pool, so that the driver
// knows a freed address for what it is. Threads may share it. A wrong address is a Code::Argument.
class Allocations {
 public:
  explicit Allocations(const Device& device) : device_(device) {}

  // Null for no bytes. Throws Code::Memory.
  DevicePointer allocate(std::size_t bytes);
  // Does nothing for null.
  void free(DevicePointer start);
  // That many bytes from `first` on must lie in one allocation, of ours or of anyone's. `role` names them in
  // the message: "target".
  void check_room(DevicePointer first, std::size_t bytes, std::string_view role) const;

 private:
  std::size_t room_from(DevicePointer first) const;

  const Device& device_;
  mutable std::mutex mutex_;
  std::map<DevicePointer, std::size_t> sizes_;
};

}  // namespace percuda::cuda
