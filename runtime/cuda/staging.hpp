#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>

#include "runtime/cuda/handles.hpp"

namespace percuda::cuda {

// Moves a large copy through two pinned buffers, so that the host works on one while the GPU works on the
// other.
class Staging {
 public:
  static constexpr std::size_t chunk_bytes = std::size_t{8} << 20;
  static constexpr std::size_t least_bytes = chunk_bytes / 2;

  explicit Staging(const Device& device);
  ~Staging();

  // False, with nothing done, if the copy is small, another thread has the buffers, or none can be pinned.
  bool try_upload(DevicePointer target, std::span<const std::byte> source);
  bool try_download(std::span<std::byte> target, DevicePointer source);

 private:
  struct Buffers;

  std::unique_lock<std::mutex> claim(std::size_t bytes);

  const Device& device_;
  std::mutex mutex_;
  std::unique_ptr<Buffers> buffers_;
};

}  // namespace percuda::cuda
