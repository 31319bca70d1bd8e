#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>

#include "runtime/cuda/device.hpp"

namespace percuda::cuda {

struct Launch {
  Dim3 grid;
  Dim3 block;
  Stream stream = Stream::Default;
  unsigned shared_bytes = 0;
  // All blocks run at once, so they may wait for each other. The parameters cannot then be packed.
  bool is_cooperative = false;
};

// Counts those that the driver accepted. If it has not grown, no kernel of this thread's has written
// anything.
std::uint64_t launches_by_this_thread();

// A kernel, valid while its module lives. A launch does not wait, but has copied the parameters when it
// returns.
class Function {
 public:
  // One pointer to each parameter's value.
  void launch(const Launch& how, std::span<void*> parameters) const;
  // The parameters one after another, each at its own alignment, with no padding after the last.
  void launch(const Launch& how, std::span<const std::byte> packed_parameters) const;
  template <class... Values>
  void launch_with(const Launch& how, Values... values) const {
    std::array<void*, sizeof...(Values)> parameters{&values...};
    launch(how, std::span<void*>(parameters));
  }

  // Lower than the device's limit if the kernel needs many registers.
  int max_threads_per_block() const;
  // What its `__shared__` variables of fixed size take.
  int static_shared_bytes() const;
  // Without this, a launch can bring a block's shared memory to 48 KiB at most.
  void allow_shared_bytes(int dynamic_bytes) const;
  // How many such blocks one multiprocessor runs at once.
  int resident_blocks(int threads_per_block, std::size_t shared_bytes = 0) const;

 private:
  friend class Module;

  Function(const Device& device, api::Function handle) : device_(&device), handle_(handle) {}
  int attribute(api::FunctionAttribute which) const;
  void check_local_memory() const;
  void enqueue(const Launch& how, void** parameters, void** extra) const;

  const Device* device_;
  api::Function handle_;
};

// Code that is loaded on one device.
class Module {
 public:
  // `image` is a cubin or PTX.
  Module(const Device& device, const std::string& image);
  Module(Module&& other) noexcept;
  ~Module();

  const Device& device() const { return *device_; }
  // By its symbol, which is its name if it is `extern "C"`.
  Function function(const std::string& name) const;
  // The address of a `__device__` or `__constant__` variable.
  DevicePointer global(const std::string& name) const;

 private:
  const Device* device_;
  api::Module handle_{};
};

}  // namespace percuda::cuda
