#pragma once

// Arrays that a GPU keeps in constant memory, in a texture or in a surface.
//
// A constant array is only loaded from, and a surface only stored to. A texture is only sampled: its
// parameter has a second, ordinary array for subscripts.

#include <cstdint>
#include <span>

#include "src/ir/ir.hpp"

namespace percuda::ir {

inline constexpr std::int64_t most_constant_bytes = 64 << 10;

inline bool is_image(const Array& array) {
  return array.memory.space == MemoryKind::Space::Texture || array.memory.space == MemoryKind::Space::Surface;
}

bool uses_space(const Kernel& kernel, MemoryKind::Space space);
bool has_memory_kinds(const Kernel& kernel);

// Throws Code::Memory if arrays of these shapes are too large for their kinds of memory. Every engine has a
// GPU's limits, so that a kernel that was tried without one also runs on one.
void check_memory_limits(const Kernel& kernel, std::span<const std::span<const std::int64_t>> shapes);

}  // namespace percuda::ir
