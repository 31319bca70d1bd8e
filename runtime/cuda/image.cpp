#include "runtime/cuda/image.hpp"

#include <algorithm>

#include "runtime/cuda/device.hpp"

namespace percuda::cuda {
namespace {

// A surface is written as bytes, so only the size of its elements matters.
api::ImageLayout layout_for(Storage storage, std::span<const std::int64_t> shape, unsigned flags) {
  using enum api::ImageFormat;
  const auto extent = [&](std::size_t back, std::size_t otherwise) {
    return back < shape.size() ? static_cast<std::size_t>(shape[shape.size() - 1 - back]) : otherwise;
  };
  const std::size_t bytes = info(storage).bytes;
  const api::ImageFormat whole = bytes == 1 ? U8 : bytes == 2 ? U16 : U32;
  const api::ImageFormat format = storage == Storage::F32 ? F32 : storage == Storage::F16 ? F16 : whole;
  return {extent(0, 1), extent(1, 1), extent(2, 0), format, bytes == 8 ? 2U : 1U, flags};
}

}  // namespace

Image::Image(const Device& device, Storage storage, std::span<const std::int64_t> shape, unsigned flags)
    : device_(device),
      layout_(layout_for(storage, shape, flags)),
      row_bytes_(layout_.width * info(storage).bytes) {
  const ContextScope in(device);
  api::Result result = in->image_create(&image_, &layout_);
  if (result == api::Result::OutOfMemory) {
    device.pool().trim();
    result = in->image_create(&image_, &layout_);
  }
  check(result, "make room for a texture or a surface");
}

Image::Image(const Device& device, Storage storage, std::span<const std::int64_t> shape, api::Filter filter)
    : Image(device, storage, shape, 0U) {
  using enum api::Border;
  const api::Resource resource{.image = image_};
  const api::Sampler sampler{.borders = {Clamp, Clamp, Clamp}, .filter = filter};
  check(ContextScope(device)->texture_create(&texture_, &resource, &sampler, nullptr), "make a texture");
}

Image::Image(const Device& device, Storage storage, std::span<const std::int64_t> shape)
    : Image(device, storage, shape, api::image_for_surface) {
  const api::Resource resource{.image = image_};
  check(ContextScope(device)->surface_create(&surface_, &resource), "make a surface");
}

Image::~Image() {
  release_in_context(device_, [&](const ContextScope& in) {
    if (texture_ != 0) in->texture_destroy(texture_);
    if (surface_ != 0) in->surface_destroy(surface_);
    in->image_destroy(image_);
  });
}

api::CopyEnd Image::dense(DevicePointer elements) const {
  return {.side = api::CopySide::Device, .device = elements, .row_bytes = row_bytes_, .rows = layout_.height};
}

void Image::enqueue_copy(const api::CopyEnd& source, const api::CopyEnd& target, Stream stream) const {
  const api::BoxCopy copy{source, target, row_bytes_, layout_.height,
                          std::max<std::size_t>(layout_.depth, 1)};
  check(ContextScope(device_)->copy_box(&copy, stream), "copy a texture or a surface");
}

void Image::enqueue_copy_from(DevicePointer elements, Stream stream) const {
  enqueue_copy(dense(elements), {.side = api::CopySide::Image, .image = image_}, stream);
}

void Image::enqueue_copy_to(DevicePointer elements, Stream stream) const {
  enqueue_copy({.side = api::CopySide::Image, .image = image_}, dense(elements), stream);
}

}  // namespace percuda::cuda
