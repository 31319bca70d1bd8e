#include "runtime/gpu/special_memory.hpp"

#include "runtime/devices/device.hpp"
#include "src/ir/block.hpp"

namespace percuda::gpu {

const cuda::Image& SpecialMemory::image_for(std::size_t array, const runtime::Shape& shape) {
  KeptImage& kept = images_[array];
  if (kept.image && kept.shape == shape) return *kept.image;
  const Storage storage = kernel_.arrays[array].storage;
  const MemoryKind& kind = kernel_.arrays[array].memory;
  const auto filter = kind.is_linear ? cuda::api::Filter::Linear : cuda::api::Filter::Nearest;
  kept.image.reset();
  kept = {shape, kind.space == MemoryKind::Space::Surface
                     ? std::make_unique<cuda::Image>(device_, storage, shape)
                     : std::make_unique<cuda::Image>(device_, storage, shape, filter)};
  return *kept.image;
}

void SpecialMemory::lend(const runtime::Call& call, std::span<const std::uint64_t> addresses,
                         const devices::Module& module, devices::Stream stream,
                         FunctionRef<void(std::span<const std::uint64_t>)> run) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::uint64_t> passed(addresses.begin(), addresses.end());
  std::vector<std::size_t> surfaces;
  std::uint64_t constant_bytes = 0;
  for (std::size_t at = 0; at < passed.size(); ++at) {
    const MemoryKind::Space space = kernel_.arrays[at].memory.space;
    if (space == MemoryKind::Space::Global) continue;
    const runtime::Array& array = *call.arrays[at];
    const devices::DevicePointer elements{addresses[at]};
    if (array.size() == 0) {
      passed[at] = 0;
    } else if (space == MemoryKind::Space::Constant) {
      passed[at] = constant_bytes;
      device_.enqueue_copy_on_device(
          static_cast<const cuda::Module&>(module).global("pc_constants") + constant_bytes, elements,
          array.size_in_bytes(), stream);
      constant_bytes += ir::padded_bytes(array.storage(), array.shape());
    } else {
      // A surface too, for the elements that the kernel leaves as they are.
      const cuda::Image& image = image_for(at, array.shape());
      image.enqueue_copy_from(elements, stream);
      passed[at] = image.handle();
      if (space == MemoryKind::Space::Surface) surfaces.push_back(at);
    }
  }
  run(passed);
  for (const std::size_t at : surfaces)
    images_[at].image->enqueue_copy_to(devices::DevicePointer{addresses[at]}, stream);
  if (!surfaces.empty()) device_.synchronize(stream);
}

}  // namespace percuda::gpu
