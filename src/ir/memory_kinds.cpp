#include "src/ir/memory_kinds.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/ir/block.hpp"

namespace percuda::ir {
namespace {

void check_image_limits(const Array& array, std::span<const std::int64_t> shape) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t most = shape.size() == 3 ? 1 << 14 : axis + 1 == shape.size() ? 1 << 17 : 1 << 16;
    if (shape[axis] <= most) continue;
    fail(Code::Memory, array.memory.span,
         fmt::format("too large a texture or surface: it has {} elements along axis {}, and the most is {}",
                     shape[axis], axis, most),
         "keep it in ordinary memory, or split it");
  }
}

}  // namespace

bool uses_space(const Kernel& kernel, MemoryKind::Space space) {
  return std::ranges::any_of(kernel.arrays, [&](const Array& array) { return array.memory.space == space; });
}

bool has_memory_kinds(const Kernel& kernel) {
  return std::ranges::any_of(
      kernel.arrays, [](const Array& array) { return array.memory.space != MemoryKind::Space::Global; });
}

void check_memory_limits(const Kernel& kernel, std::span<const std::span<const std::int64_t>> shapes) {
  std::int64_t constant_bytes = 0;
  for (std::size_t at = 0; at < kernel.arrays.size(); ++at) {
    const Array& array = kernel.arrays[at];
    if (is_image(array)) check_image_limits(array, shapes[at]);
    if (array.memory.space != MemoryKind::Space::Constant) continue;
    constant_bytes += padded_bytes(array.storage, shapes[at]);
    if (constant_bytes <= most_constant_bytes) continue;
    fail(Code::Memory, array.memory.span,
         fmt::format("too much constant memory: with {} the kernel needs {} bytes, and there are {}",
                     array.name, constant_bytes, most_constant_bytes),
         "give it a narrower type, or keep it in ordinary memory");
  }
}

}  // namespace percuda::ir
