#include "runtime/gpu/least_times.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "runtime/threads/fork_safe.hpp"
#include "src/schedule/demands.hpp"

namespace percuda::gpu {

devices::DeviceRates known_rates(const devices::Device& device) {
  static threads::ForkSafeMutex mutex;
  static std::map<const devices::Device*, devices::DeviceRates> known;
  const std::scoped_lock lock(mutex);
  if (!known.contains(&device)) known.emplace(&device, device.rates());
  return known.at(&device);
}

Performance least_times(const devices::Device& device, const ir::Kernel& kernel, const ir::CallShape& call) {
  const devices::DeviceRates rates = known_rates(device);
  const auto [bytes, operations] = schedule::demands_of(kernel, call);
  Performance performance{.bytes = bytes};
  if (operations) performance.operations = operations->of_floats + operations->of_doubles;
  if (rates.are_guesses) return performance;
  performance.memory_seconds = bytes / rates.bytes;
  if (operations) {
    performance.arithmetic_seconds = std::max(operations->of_floats / rates.float_operations,
                                              operations->of_doubles / rates.double_operations);
  }
  return performance;
}

}  // namespace percuda::gpu
