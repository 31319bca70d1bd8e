#pragma once

#include <cstdint>
#include <span>

#include "runtime/cuda/api.hpp"
#include "src/support/storage.hpp"

namespace percuda::cuda {

// Device memory in the hardware's own layout, which a kernel reaches through a texture or a surface. It has
// one to three dimensions, none of them empty, and the last runs along x. No kernel or copy may still be
// using it when it is destroyed.
class Image {
 public:
  // A texture with clamped borders, whose integers are read as fractions of their greatest value. Both throw
  // Code::Memory.
  Image(const Device& device, Storage storage, std::span<const std::int64_t> shape, api::Filter filter);
  // A surface.
  Image(const Device& device, Storage storage, std::span<const std::int64_t> shape);
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;
  ~Image();

  // What a kernel takes as a cudaTextureObject_t or a cudaSurfaceObject_t.
  std::uint64_t handle() const { return texture_ + surface_; }

  // Between the image and dense elements. They do not wait.
  void enqueue_copy_from(DevicePointer elements, Stream stream) const;
  void enqueue_copy_to(DevicePointer elements, Stream stream) const;

 private:
  Image(const Device& device, Storage storage, std::span<const std::int64_t> shape, unsigned flags);
  void enqueue_copy(const api::CopyEnd& source, const api::CopyEnd& target, Stream stream) const;
  api::CopyEnd dense(DevicePointer elements) const;

  const Device& device_;
  api::ImageLayout layout_;
  std::size_t row_bytes_;
  api::Image image_{};
  unsigned long long texture_ = 0;
  unsigned long long surface_ = 0;
};

}  // namespace percuda::cuda
