#include "runtime/api/streams.hpp"

#include "runtime/api/handles.hpp"
#include "runtime/cuda/device.hpp"
#include "runtime/cuda/stream.hpp"

namespace percuda::api {

void wait_before_moving(std::span<const percuda_value> values, cuda::Stream stream, int device) {
  if (stream == cuda::Stream::Default) return;
  for (const percuda_value& value : values) {
    if (value.kind != PERCUDA_VALUE_ARRAY || !value.as.array) continue;
    const percuda_array& array = *value.as.array;
    const auto* const resident = dynamic_cast<const cuda::Device*>(array.memory->resident_device());
    const bool is_lent_by_host = array.memory->is_borrowed() && !array.home_device;
    if (!array.layout && !array.is_scalar && !is_lent_by_host && resident && resident->ordinal() == device)
      continue;
    return cuda::Device::get(array.home_device.value_or(device)).synchronize(stream);
  }
}

}  // namespace percuda::api
