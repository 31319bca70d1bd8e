#include "runtime/cuda/module.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <utility>

#include "runtime/cuda/device.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::cuda {
namespace {

// Loading code, and a first launch with its local arrays, need memory that the pool may be sitting on.
template <class Call>
api::Result with_pool_trimmed_if_needed(const Device& device, Call call) {
  const api::Result result = call();
  if (result != api::Result::OutOfMemory) return result;
  device.pool().trim();
  return call();
}

}  // namespace

void Function::launch(const Launch& how, std::span<void*> parameters) const {
  enqueue(how, parameters.data(), nullptr);
}

void Function::launch(const Launch& how, std::span<const std::byte> packed_parameters) const {
  using enum api::LaunchKey;
  std::size_t bytes = packed_parameters.size();
  std::array<void*, 5> extra{std::bit_cast<void*>(BufferPointer),
                             const_cast<std::byte*>(packed_parameters.data()),
                             std::bit_cast<void*>(BufferSize), &bytes, std::bit_cast<void*>(End)};
  enqueue(how, nullptr, bytes == 0 ? nullptr : extra.data());
}

void Function::enqueue(const Launch& how, void** parameters, void** extra) const {
  const ContextScope in(*device_);
  const auto start = [&] {
    if (how.is_cooperative) {
      return in->launch_cooperative(handle_, how.grid.x, how.grid.y, how.grid.z, how.block.x, how.block.y,
                                    how.block.z, how.shared_bytes, how.stream, parameters);
    }
    return in->launch(handle_, how.grid.x, how.grid.y, how.grid.z, how.block.x, how.block.y, how.block.z,
                      how.shared_bytes, how.stream, parameters, extra);
  };
  const api::Result result = with_pool_trimmed_if_needed(*device_, start);
  if (result == api::Result::InvalidValue) check_local_memory();
  check(result, "launch the kernel");
  count_launch();
}

// The compiler accepts a kernel that is past this limit, and the launch says only "invalid argument".
void Function::check_local_memory() const {
  constexpr int most_kibibytes = 512;
  const int kibibytes = attribute(api::FunctionAttribute::LocalBytes) >> 10;
  if (kibibytes < most_kibibytes - 1) return;
  fail(Code::Memory,
       fmt::format("out of GPU memory: the local arrays of each thread take {} KiB, and must take under {}",
                   kibibytes, most_kibibytes),
       "pass a large array as a parameter, or use the cpu engine");
}

int Function::attribute(api::FunctionAttribute which) const {
  int value = 0;
  check(ContextScope(*device_)->function_attribute(&value, which, handle_), "query the kernel");
  return value;
}

int Function::max_threads_per_block() const { return attribute(api::FunctionAttribute::MaxThreadsPerBlock); }

int Function::static_shared_bytes() const { return attribute(api::FunctionAttribute::StaticSharedBytes); }

void Function::allow_shared_bytes(int dynamic_bytes) const {
  check(ContextScope(*device_)->function_configure(handle_, api::FunctionAttribute::MostDynamicSharedBytes,
                                                   dynamic_bytes),
        "give the kernel its shared memory");
}

int Function::resident_blocks(int threads_per_block, std::size_t shared_bytes) const {
  int blocks = 0;
  check(ContextScope(*device_)->function_occupancy(&blocks, handle_, threads_per_block, shared_bytes),
        "query the kernel");
  return blocks;
}

Module::Module(const Device& device, const std::string& image) : device_(&device) {
  const ContextScope in(device);
  const auto load = [&] { return in->module_load(&handle_, image.c_str()); };
  check(with_pool_trimmed_if_needed(device, load), "load the kernel");
}

Module::Module(Module&& other) noexcept : device_(other.device_), handle_(std::exchange(other.handle_, {})) {}

Module::~Module() {
  if (handle_ == api::Module{}) return;
  release_in_context(*device_, [&](const ContextScope& in) { in->module_unload(handle_); });
}

DevicePointer Module::global(const std::string& name) const {
  DevicePointer pointer{};
  check(ContextScope(*device_)->module_global(&pointer, nullptr, handle_, name.c_str()), "find " + name);
  return pointer;
}

Function Module::function(const std::string& name) const {
  const ContextScope in(*device_);
  api::Function handle{};
  const auto find = [&] { return in->module_function(&handle, handle_, name.c_str()); };
  check(with_pool_trimmed_if_needed(*device_, find), "find the kernel " + name);
  return {*device_, handle};
}

}  // namespace percuda::cuda
