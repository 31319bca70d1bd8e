#pragma once

// DLPack's header, with what version 1.0 adds if the system's is older. That layout is fixed for all of 1.x.

#include <dlpack/dlpack.h>

#include <cstdint>

#ifndef DLPACK_MAJOR_VERSION
// NOLINTBEGIN(readability-identifier-naming): the names are DLPack's.
struct DLPackVersion {
  std::uint32_t major;
  std::uint32_t minor;
};

struct DLManagedTensorVersioned {
  DLPackVersion version;
  void* manager_ctx;
  void (*deleter)(DLManagedTensorVersioned* self);
  std::uint64_t flags;
  DLTensor dl_tensor;
};
// NOLINTEND(readability-identifier-naming)
#endif

namespace percuda::dlpack {

inline constexpr DLPackVersion version{1, 2};
inline constexpr std::uint64_t read_only_flag = 1;
inline constexpr DLDataType bool_type{.code = 6, .bits = 8, .lanes = 1};

}  // namespace percuda::dlpack
