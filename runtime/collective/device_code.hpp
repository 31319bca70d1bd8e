#pragma once

// The CUDA text of each primitive, for one type. It needs no header, so NVRTC takes a fraction of a second.

#include <cstddef>
#include <string>

#include "src/support/storage.hpp"

namespace percuda::collective {

// How many flags one warp, or one thread of the host, counts at a time.
inline constexpr std::size_t compaction_stretch = 1024;

std::string scan_code(Storage values, bool sums_are_fractions);
std::string compaction_code(std::size_t element_bytes);
std::string sort_code(std::size_t key_bytes, std::size_t count_bytes);

}  // namespace percuda::collective
