#include "runtime/array/truths.hpp"

#include "runtime/devices/device.hpp"
#include "src/support/parts.hpp"

namespace percuda::runtime {

void make_truths(Array& bytes) {
  devices::Device* const device = bytes.resident_device();
  if (!device || !device->properties().has_warps || bytes.is_valid_on_host() || bytes.size() == 0) {
    for (std::byte& byte : bytes.on_host(Access::Write)) byte = std::byte{byte != std::byte{0}};
    return;
  }
  constexpr const char* code = R"(extern "C" __global__ void make_truths(unsigned char* bytes, size_t size) {
  const size_t at = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (at < size && bytes[at] > 1) bytes[at] = 1;
})";
  constexpr unsigned threads = 256;
  device->resident_code()
      .function(code, "make_truths")
      .launch_with({{static_cast<unsigned>(parts_of(bytes.size(), threads))}, {threads}},
                   bytes.on_device(*device, Access::Write), bytes.size());
  device->synchronize(devices::Stream::Default);
}

}  // namespace percuda::runtime
