#include "runtime/cuda/device.hpp"

#include <fmt/core.h>

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "runtime/cuda/allocations.hpp"
#include "runtime/cuda/staging.hpp"
#include "src/support/deadline.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::cuda {
namespace {

struct OpenDevices {
  std::mutex opening;
  std::vector<std::atomic<Device*>> by_ordinal;
  std::vector<Device*> all;  // Arrays and kernels still refer to those that were reset.
};

void check_ordinal(int ordinal, int count) {
  if (ordinal >= 0 && ordinal < count) return;
  fail(Code::Unavailable,
       fmt::format("there is no GPU {}: this machine has {}, numbered from 0", ordinal, count),
       "`percudac devices` lists them");
}

int handle_of_device(int ordinal) {
  check_ordinal(ordinal, device_count());
  int handle = 0;
  check(driver().device_get(&handle, ordinal), "open the GPU");
  return handle;
}

}  // namespace

int device_count() {
  int count = 0;
  check(driver().device_count(&count), "count the GPUs");
  return count;
}

DeviceProperties describe_device(int ordinal) {
  using enum api::DeviceAttribute;
  constexpr std::string_view action = "query the GPU";
  const int handle = handle_of_device(ordinal);
  const auto attribute = [&](api::DeviceAttribute which) {
    int value = 0;
    check(driver().device_attribute(&value, which, handle), action);
    return value;
  };
  const auto extent = [&](api::DeviceAttribute which) { return static_cast<unsigned>(attribute(which)); };

  std::array<char, 256> name{};
  check(driver().device_name(name.data(), name.size() - 1, handle), action);
  std::size_t memory_bytes = 0;
  check(driver().device_memory(&memory_bytes, handle), action);
  return {.name = name.data(),
          .architecture = attribute(CapabilityMajor) * 10 + attribute(CapabilityMinor),
          .memory_bytes = memory_bytes,
          .multiprocessors = attribute(Multiprocessors),
          .max_threads_per_block = attribute(MaxThreadsPerBlock),
          .max_grid = {extent(MaxGridX), extent(MaxGridY), extent(MaxGridZ)},
          .shared_bytes_per_multiprocessor = attribute(SharedBytesPerMultiprocessor),
          .most_shared_bytes_per_block = attribute(MostSharedBytesPerBlock),
          .has_watchdog = attribute(HasWatchdog) != 0 || is_under_wsl()};
}

DeviceRates Device::rates() const {
  using enum api::DeviceAttribute;
  const auto attribute = [handle = handle_of_device(ordinal())](api::DeviceAttribute which) {
    int value = 0;
    check(driver().device_attribute(&value, which, handle), "query the GPU");
    return static_cast<double>(value);
  };
  const double architecture = attribute(CapabilityMajor) * 10 + attribute(CapabilityMinor);
  const double lanes = architecture == 60 || (architecture >= 70 && architecture <= 80) ? 64 : 128;
  // Clocks are in kHz, and the bus moves its bits twice in each cycle.
  const double floats = lanes * attribute(Multiprocessors) * attribute(ClockRate) * 1000;
  return {attribute(MemoryClockRate) * 1000 * 2 * attribute(MemoryBusWidth) / 8, floats,
          floats / attribute(FloatsPerDouble)};
}

Device& Device::get(int ordinal) {
  driver();  // A forked child stops here, before it can meet a lock that another thread held.
  static OpenDevices& open =
      *new OpenDevices{.by_ordinal = std::vector<std::atomic<Device*>>(device_count())};
  check_ordinal(ordinal, static_cast<int>(open.by_ordinal.size()));
  std::atomic<Device*>& slot = open.by_ordinal[ordinal];
  if (Device* const known = slot; !known || known->was_reset()) {
    const Deadline::Pause pause;
    const std::scoped_lock lock(open.opening);
    if (slot == known) slot = open.all.emplace_back(new Device(ordinal));
  }
  return *slot;
}

Device::Device(int ordinal)
    : devices::Device(ordinal, describe_device(ordinal)),
      allocations_(std::make_unique<Allocations>(*this)),
      staging_(std::make_unique<Staging>(*this)) {
  check(driver().context_retain(&context_, handle_of_device(ordinal)), "make a CUDA context");
  check(driver().context_id(context_, &context_id_), "make a CUDA context");
}

bool Device::was_reset() const {
  if (stage() == Stage::Forked) return false;
  unsigned long long id = context_id_;
  return driver().context_id(context_, &id) == api::Result::ContextIsDestroyed || id != context_id_;
}

Device::~Device() = default;

std::size_t Device::free_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  check(ContextScope(*this)->memory_info(&free, &total), "query the GPU's memory");
  return free;
}

bool Device::holds(DevicePointer pointer) const {
  int owner = -1;
  const api::Result result =
      ContextScope(*this)->pointer_attribute(&owner, api::PointerAttribute::DeviceOrdinal, pointer);
  if (result != api::Result::InvalidValue) check(result, "look up a device pointer");
  return owner == ordinal();
}

ContextScope::ContextScope(const Device& device) : driver_(driver()) {
  if (device.was_reset()) {
    fail(Code::Device,
         fmt::format("the data on GPU {} is gone: the program has reset the device", device.ordinal()),
         "bring arrays to the host before cudaDeviceReset, or make them again after it");
  }
  check(driver_.context_get(&previous_), "read the current CUDA context");
  if (previous_ == device.context_) return;
  check(driver_.context_set(device.context_), "enter the CUDA context");
  // The CUDA runtime gives a thread that has no context the first device's, so that one may as well stay.
  restores_ = previous_ != api::Context{} || device.ordinal() != 0;
}

ContextScope::~ContextScope() {
  if (restores_) driver_.context_set(previous_);
}

}  // namespace percuda::cuda
