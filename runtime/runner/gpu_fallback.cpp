#include "runtime/runner/gpu_fallback.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "runtime/cuda/compile.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/opencl/opencl.hpp"

namespace percuda::runtime {
namespace {

struct Card {
  BackOff opening;
  std::atomic<bool> is_checked = false;
  std::atomic<devices::Device*> through_opencl = nullptr;
};

// Null for a number that no machine has.
Card* card_numbered(int ordinal) {
  static constinit std::array<Card, 64> cards;
  return ordinal >= 0 && ordinal < std::ssize(cards) ? &cards.at(ordinal) : nullptr;
}

devices::Device* cuda_gpu(Card& card, int ordinal) {
  try {
    if (!cuda::driver_is_installed()) return nullptr;
    if (!card.is_checked) cuda::require_card(ordinal);
    card.is_checked = true;
    return &cuda::Device::get(ordinal);
  } catch (const Error&) {
    return nullptr;
  }
}

// The cpu engine does better on a processor than OpenCL would.
devices::Device* opencl_gpu(int ordinal) {
  try {
    if (cuda::stage() != cuda::Stage::NotStarted || !opencl::may_have_gpu()) return nullptr;
    devices::Device& device = opencl::open_device(ordinal);
    return device.properties().is_processor ? nullptr : &device;
  } catch (const Error&) {
    return nullptr;
  }
}

// Asking first keeps half of the arrays from being uploaded in vain, and then filling the card.
bool fit(const devices::Device& device, std::span<const ArrayUse> arrays) {
  std::size_t bytes = 0;
  for (auto use = arrays.begin(); use != arrays.end(); ++use) {
    const auto is_same = [&](const ArrayUse& earlier) { return &earlier.array == &use->array; };
    if (!use->array.has_memory_on(device) && std::none_of(arrays.begin(), use, is_same))
      bytes += use->array.size_in_bytes();
  }
  return device.pool().has_room_for(bytes);
}

void copy_written_to_host(const devices::Device& device, devices::Stream stream,
                          std::span<const ArrayUse> arrays) {
  for (const auto& [array, access] : arrays) {
    if (access == Access::Read || array.is_valid_on_host()) continue;
    device.synchronize(stream);
    array.on_host(Access::Read);
  }
}

void run_holding_prints(const Call& call, FunctionRef<void(const Call&)> work) {
  std::vector<std::pair<Channel, std::string>> held;
  const PrintSink hold = [&](Channel channel, std::string_view text) { held.emplace_back(channel, text); };
  Call quiet = call;
  quiet.print = &hold;
  std::exception_ptr kernels_error;
  try {
    work(quiet);
  } catch (const Error& error) {
    if (may_be_the_gpus_fault(error)) throw;
    kernels_error = std::current_exception();
  }
  if (call.print && *call.print) {
    for (const auto& [channel, text] : held) (*call.print)(channel, text);
  }
  if (kernels_error) std::rethrow_exception(kernels_error);
}

}  // namespace

bool may_be_the_gpus_fault(const Error& error) {
  switch (error.diagnostic().code) {
    case Code::Device:
    case Code::Fork:
    case Code::Internal:
    case Code::Memory:
    case Code::NotSupported:
    case Code::Unavailable: return true;
    default: return false;
  }
}

bool gpu_is_usable(int ordinal) {
  const Card* const card = card_numbered(ordinal);
  return card && cuda::stage() != cuda::Stage::Forked &&
         (cuda::driver_is_installed() || opencl::may_have_gpu()) && !card->opening.is_waiting();
}

bool has_started_gpu() {
  return cuda::stage() == cuda::Stage::Started || (opencl::has_started() && !cuda::driver_is_installed());
}

devices::Device* open_gpu(int ordinal) {
  if (!gpu_is_usable(ordinal)) return nullptr;
  Card& card = *card_numbered(ordinal);
  if (devices::Device* const known = card.through_opencl) return known->is_usable() ? known : nullptr;
  const Clock::time_point began = Clock::now();
  devices::Device* device = cuda_gpu(card, ordinal);
  if (!device && !card.is_checked) device = card.through_opencl = opencl_gpu(ordinal);
  if (!device) card.opening.note_failure(began);
  return device;
}

bool try_on_gpu(devices::Device& device, std::span<const ArrayUse> arrays, FunctionRef<void()> work) {
  // A move to the device marks the host's copy as stale, but leaves its bytes alone.
  std::vector<std::pair<Array*, std::uint64_t>> kept_on_host;
  bool writes_an_only_copy = false;
  for (const auto& [array, access] : arrays) {
    if (array.is_valid_on_host()) {
      if (access != Access::Read) kept_on_host.emplace_back(&array, array.host_changes());
    } else {
      writes_an_only_copy |= access != Access::Read;
    }
  }
  const std::uint64_t launches = devices::launches_by_this_thread();
  try {
    if (!fit(device, arrays)) return false;
    work();
    return true;
  } catch (const Error& error) {
    bool may_have_lost_data = writes_an_only_copy && devices::launches_by_this_thread() != launches;
    // The host does some of the work, such as an ordered product.
    for (const auto& [array, changes] : kept_on_host) may_have_lost_data |= array->host_changes() != changes;
    if (!may_be_the_gpus_fault(error) || may_have_lost_data) throw;
  }
  for (const auto& [array, changes] : kept_on_host) array->revert_to_host();
  return false;
}

bool try_on_gpu(devices::Device& device, devices::Stream stream, Specialisation& kernel, const Call& call,
                FunctionRef<void(const Call&)> work) {
  if (kernel.gpu_back_off.is_waiting()) return false;
  const Clock::time_point began = Clock::now();
  std::vector<ArrayUse> arrays;
  arrays.reserve(call.arrays.size());
  for (std::size_t at = 0; at < call.arrays.size(); ++at) {
    if (call.arrays[at]) arrays.push_back({*call.arrays[at], access_for(kernel.kernel().arrays[at])});
  }
  // Cells may print more than the GPU's log holds, which shows only at their end. The host must then be able
  // to start again, with nothing printed yet.
  if (kernel.prints()) copy_written_to_host(device, stream, arrays);
  const bool has_run = try_on_gpu(device, arrays, [&] {
    if (kernel.prints()) return run_holding_prints(call, work);
    work(call);
  });
  if (!has_run) kernel.gpu_back_off.note_failure(began);
  return has_run;
}

}  // namespace percuda::runtime
