#include "runtime/gpu/least_times.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "runtime/cuda/device.hpp"
#include "src/schedule/demands.hpp"

namespace percuda::gpu {
namespace {

cuda::DeviceRates known_rates(int ordinal) {
  static std::mutex mutex;
  static std::map<int, cuda::DeviceRates> known;
  const std::scoped_lock lock(mutex);
  if (!known.contains(ordinal)) known.emplace(ordinal, cuda::rates_of_device(ordinal));
  return known.at(ordinal);
}

}  // namespace

Performance least_times(const cuda::Device& device, const ir::Kernel& kernel, const ir::CallShape& call) {
  const cuda::DeviceRates rates = known_rates(device.ordinal());
  const auto [bytes, operations] = schedule::demands_of(kernel, call);
  Performance performance{.bytes = bytes, .memory_seconds = bytes / rates.bytes};
  if (operations) {
    performance.operations = operations->of_floats + operations->of_doubles;
    performance.arithmetic_seconds = std::max(operations->of_floats / rates.float_operations,
                                              operations->of_doubles / rates.double_operations);
  }
  return performance;
}

}  // namespace percuda::gpu
