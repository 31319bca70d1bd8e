#include "tests/cuda/fake_driver.hpp"

#include <unistd.h>

#include <bit>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

namespace percuda::cuda::fake {
namespace {

using api::Context;
using api::Result;

constexpr int pinned = -1;
constexpr Result invalid_context{201};

struct Allocation {
  std::vector<std::byte> bytes;
  int owner;  // A device's ordinal, or `pinned`.
};

struct State {
  std::mutex mutex;
  Controls controls;
  pid_t started_in = 0;
  unsigned long long context_id = 1;
  std::map<const std::byte*, Allocation> allocations;
  std::deque<std::function<void()>> queue;
  std::size_t queued_ever = 0;
  std::vector<std::size_t> events{0};  // For each, how much work had been queued when it was recorded.
};

State& state() {
  static State& value = *new State;
  return value;
}

thread_local Context current_context{};

int current_device() { return static_cast<int>(current_context) - 1; }
std::byte* address(DevicePointer pointer) { return std::bit_cast<std::byte*>(pointer); }

const Allocation* allocation_at(const void* start, std::size_t bytes = 1) {
  const auto* first = static_cast<const std::byte*>(start);
  auto found = state().allocations.upper_bound(first);
  if (found == state().allocations.begin()) return nullptr;
  --found;
  return first + bytes <= found->first + found->second.bytes.size() ? &found->second : nullptr;
}

std::size_t free_bytes() {
  std::size_t used = 0;
  for (const auto& [start, allocation] : state().allocations) {
    if (allocation.owner == current_device()) used += allocation.bytes.size();
  }
  return memory_bytes - used;
}

std::byte* allocate(std::size_t bytes, int owner) {
  Allocation allocation{std::vector(bytes, std::byte{0xCD}), owner};
  std::byte* start = allocation.bytes.data();
  state().allocations.emplace(start, std::move(allocation));
  return start;
}

Result succeed_if(bool condition) { return condition ? Result::Success : Result::InvalidValue; }

template <class Value>
Result answer(Value* target, std::type_identity_t<Value> value) {
  *target = value;
  return Result::Success;
}

Result enqueue(DevicePointer touched, std::size_t bytes, std::function<void()> work) {
  const Allocation* allocation = allocation_at(address(touched), bytes);
  if (!allocation || allocation->owner != current_device()) return Result::InvalidValue;
  state().queue.push_back(std::move(work));
  ++state().queued_ever;
  return Result::Success;
}

Result work_until(std::size_t count) {
  for (auto& queue = state().queue; state().queued_ever - queue.size() < count; queue.pop_front()) {
    queue.front()();
  }
  return Result::Success;
}

Result call(
    const char* name, const std::function<Result()>& body = [] { return Result::Success; }) {
  if (state().started_in != 0 && state().started_in != getpid()) std::abort();
  const std::scoped_lock lock(state().mutex);
  ++controls().calls[name];
  const auto failure = controls().failures.find(name);
  return failure == controls().failures.end() ? body() : failure->second;
}

Result call_in_context(
    const char* name, const std::function<Result()>& body = [] { return Result::Success; }) {
  return current_context == Context{} ? invalid_context : call(name, body);
}

}  // namespace

Controls& controls() { return state().controls; }

void reset_devices() {
  state().allocations.clear();
  ++state().context_id;
}

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
extern "C" {

Result cuInit(unsigned) {
  return call(__func__, [] { return answer(&state().started_in, getpid()); });
}
Result cuDriverGetVersion(int* version) { return answer(version, controls().version); }
Result cuGetErrorName(Result, const char** name) { return answer(name, "CUDA_ERROR_FAKE"); }
Result cuGetErrorString(Result, const char** text) { return answer(text, "a fake failure"); }
Result cuDeviceGetCount(int* count) { return answer(count, 2); }
Result cuDeviceGet(int* device, int ordinal) { return answer(device, ordinal); }
Result cuDeviceTotalMem_v2(std::size_t* bytes, int) { return answer(bytes, memory_bytes); }

Result cuDeviceGetName(char* name, int room, int) {
  return succeed_if(std::string_view("Fake GPU").copy(name, room) > 0);
}

Result cuDeviceGetAttribute(int* value, api::DeviceAttribute attribute, int device) {
  if (controls().attributes.contains(attribute)) return answer(value, controls().attributes[attribute]);
  if (attribute == api::DeviceAttribute::HasWatchdog) return answer(value, 0);
  const int architecture = device == 0 ? 90 : controls().second_architecture;
  if (attribute == api::DeviceAttribute::CapabilityMajor) return answer(value, architecture / 10);
  if (attribute == api::DeviceAttribute::CapabilityMinor) return answer(value, architecture % 10);
  if (attribute == api::DeviceAttribute::MostSharedBytesPerBlock) return answer(value, 227 << 10);
  return answer(value, 65535);
}

Result cuDevicePrimaryCtxRetain(Context* context, int device) {
  return call(__func__, [&] { return answer(context, static_cast<Context>(device + 1)); });
}

Result cuCtxGetId(Context, unsigned long long* id) { return answer(id, state().context_id); }

Result cuCtxGetCurrent(Context* context) {
  return call(__func__, [&] { return answer(context, current_context); });
}
Result cuCtxSetCurrent(Context context) {
  return call(__func__, [&] { return answer(&current_context, context); });
}

Result cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
  *total = memory_bytes;
  return call_in_context(__func__, [&] { return answer(free, free_bytes()); });
}

Result cuMemAlloc_v2(DevicePointer* pointer, std::size_t bytes) {
  return call_in_context(__func__, [&] {
    if (bytes > free_bytes()) return Result::OutOfMemory;
    return answer(pointer, std::bit_cast<DevicePointer>(allocate(bytes, current_device())));
  });
}

Result cuMemFree_v2(DevicePointer pointer) {
  return call_in_context(__func__,
                         [&] { return succeed_if(state().allocations.erase(address(pointer)) == 1); });
}

Result cuMemGetAddressRange_v2(DevicePointer* start, std::size_t* bytes, DevicePointer pointer) {
  return call_in_context(__func__, [&] {
    const Allocation* allocation = allocation_at(address(pointer));
    if (!allocation) return Result::NotFound;
    *bytes = allocation->bytes.size();
    return answer(start, std::bit_cast<DevicePointer>(allocation->bytes.data()));
  });
}

Result cuMemHostAlloc(void** start, std::size_t bytes, unsigned) {
  return call_in_context(__func__, [&] { return answer(start, allocate(bytes, pinned)); });
}

Result cuMemFreeHost(void* start) {
  return call_in_context(
      __func__, [&] { return succeed_if(state().allocations.erase(static_cast<std::byte*>(start)) == 1); });
}

Result cuMemHostGetDevicePointer_v2(DevicePointer* pointer, void* start, unsigned) {
  return call_in_context(__func__, [&] { return answer(pointer, std::bit_cast<DevicePointer>(start)); });
}

Result cuPointerGetAttribute(void* owner, api::PointerAttribute, DevicePointer pointer) {
  return call(__func__, [&] {
    const Allocation* allocation = allocation_at(address(pointer));
    return allocation ? answer(static_cast<int*>(owner), allocation->owner) : Result::InvalidValue;
  });
}

Result cuMemcpyHtoDAsync_v2(DevicePointer target, const void* source, std::size_t bytes, Stream) {
  return call_in_context(__func__, [&] {
    if (allocation_at(source, bytes)) ++controls().pinned_copies;
    return enqueue(target, bytes, [=] { std::memcpy(address(target), source, bytes); });
  });
}

Result cuMemcpyDtoHAsync_v2(void* target, DevicePointer source, std::size_t bytes, Stream) {
  return call_in_context(__func__, [&] {
    if (allocation_at(target, bytes)) ++controls().pinned_copies;
    return enqueue(source, bytes, [=] { std::memcpy(target, address(source), bytes); });
  });
}

Result cuMemcpyDtoDAsync_v2(DevicePointer target, DevicePointer source, std::size_t bytes, Stream) {
  return call_in_context(__func__, [&] {
    return enqueue(target, bytes, [=] { std::memcpy(address(target), address(source), bytes); });
  });
}

Result cuMemsetD8Async(DevicePointer target, unsigned char value, std::size_t bytes, Stream) {
  return call_in_context(
      __func__, [&] { return enqueue(target, bytes, [=] { std::memset(address(target), value, bytes); }); });
}

Result cuModuleLoadData(api::Module* module, const void* image) {
  return call_in_context(__func__, [&] {
    controls().last_image = static_cast<const char*>(image);
    return answer(module, api::Module{1});
  });
}

Result cuModuleUnload(api::Module) { return call_in_context(__func__); }
Result cuModuleGetFunction(api::Function*, api::Module, const char*) { return call_in_context(__func__); }
Result cuModuleGetGlobal_v2(DevicePointer*, std::size_t*, api::Module, const char*) {
  return call_in_context(__func__);
}
Result cuArray3DCreate_v2(api::Image*, const api::ImageLayout*) { return call_in_context(__func__); }
Result cuArrayDestroy(api::Image) { return call_in_context(__func__); }
Result cuMemcpy3DAsync_v2(const api::BoxCopy*, Stream) { return call_in_context(__func__); }
Result cuTexObjectCreate(unsigned long long* texture, const api::Resource*, const api::Sampler*,
                         const api::ResourceView*) {
  return call_in_context(__func__, [&] { return answer(texture, 1); });
}
Result cuTexObjectDestroy(unsigned long long) { return call_in_context(__func__); }
Result cuSurfObjectCreate(unsigned long long* surface, const api::Resource*) {
  return call_in_context(__func__, [&] { return answer(surface, 1); });
}
Result cuSurfObjectDestroy(unsigned long long) { return call_in_context(__func__); }
Result cuFuncSetAttribute(api::Function, api::FunctionAttribute, int) { return call_in_context(__func__); }

Result cuFuncGetAttribute(int* value, api::FunctionAttribute attribute, api::Function) {
  return answer(value,
                attribute == api::FunctionAttribute::MaxThreadsPerBlock ? controls().most_threads : 1024);
}

Result cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, api::Function, int threads, std::size_t) {
  return answer(blocks, 2048 / threads);
}

Result cuLaunchKernel(api::Function, unsigned x, unsigned y, unsigned z, unsigned width, unsigned height,
                      unsigned depth, unsigned, Stream, void** parameters, void** extra) {
  return call_in_context(__func__, [&] {
    controls().threads_of_launches.push_back(std::int64_t{x} * y * z * width * height * depth);
    if (controls().kernel) controls().kernel(parameters);
    if (extra) {
      controls().last_packed_parameters.assign(static_cast<char*>(extra[1]),
                                               *static_cast<std::size_t*>(extra[3]));
    }
    return Result::Success;
  });
}

Result cuLaunchCooperativeKernel(api::Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                                 unsigned, Stream, void**) {
  return call_in_context(__func__);
}

Result cuStreamSynchronize(Stream stream) {
  return call_in_context(__func__, [&] {
    if (stream != Stream::Default && controls().work_on_users_stream)
      std::exchange(controls().work_on_users_stream, {})();
    return work_until(state().queued_ever);
  });
}

Result cuStreamQuery(Stream) {
  return call_in_context(__func__, [] { return state().queue.empty() ? Result::Success : Result::NotReady; });
}

Result cuEventCreate(api::Event* event, unsigned) {
  return call_in_context(__func__, [&] {
    state().events.push_back(0);
    return answer(event, api::Event{state().events.size() - 1});
  });
}

Result cuEventDestroy_v2(api::Event) { return call_in_context(__func__); }

Result cuEventRecord(api::Event event, Stream) {
  return call_in_context(__func__, [&] {
    return answer(&state().events.at(static_cast<std::size_t>(event)), state().queued_ever);
  });
}

Result cuEventQuery(api::Event event) {
  return call_in_context(__func__, [&] {
    const std::size_t done = state().queued_ever - state().queue.size();
    return done >= state().events.at(static_cast<std::size_t>(event)) ? Result::Success : Result::NotReady;
  });
}

Result cuEventSynchronize(api::Event event) {
  return call_in_context(__func__,
                         [&] { return work_until(state().events.at(static_cast<std::size_t>(event))); });
}

Result cuEventElapsedTime(float* milliseconds, api::Event, api::Event) { return answer(milliseconds, 2); }

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

#define PERCUDA_CHECK_FAKE(name, symbol, signature) \
  static_assert(std::is_same_v<decltype(symbol), signature>);
using namespace api;
using api::Event;
PERCUDA_DRIVER_FUNCTIONS(PERCUDA_CHECK_FAKE)

}  // namespace percuda::cuda::fake
