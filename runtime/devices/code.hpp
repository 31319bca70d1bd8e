#pragma once

// Kernels, for any device.

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "runtime/devices/handles.hpp"

namespace percuda::devices {

// CUDA C++ over the prelude, from which every kind of device makes its code.
struct Source {
  std::string text;
  bool fast = false;
  // All threads of a block come to the same barriers and shuffles, and none ends before the last of them.
  bool threads_stay_together = true;
  std::optional<Dim3> block;  // If its `__launch_bounds__` do not stand for one row of threads.
};

// The buffers that a kernel finds through its pc::Fault. OpenCL has to be told of them.
struct Records {
  DevicePointer signals{};
  DevicePointer board{};
  DevicePointer log{};
};

struct Launch {
  Dim3 grid;
  Dim3 block;
  Stream stream = Stream::Default;
  unsigned shared_bytes = 0;
  // All blocks run at once, so they may wait for each other. The parameters cannot then be packed.
  bool is_cooperative = false;
  Records records;
};

// Counts those that a driver accepted. If it has not grown, no kernel of this thread's has written anything.
std::uint64_t launches_by_this_thread();

// A kernel, valid while its module lives. A launch does not wait, but has copied the parameters when it
// returns.
class Function {
 public:
  virtual ~Function() = default;

  // One pointer to each parameter's value.
  virtual void launch(const Launch& how, std::span<void*> parameters) const = 0;
  // The parameters one after another, each at its own alignment, with no padding after the last.
  virtual void launch(const Launch& how, std::span<const std::byte> packed_parameters) const = 0;

  template <class... Values>
  void launch_with(const Launch& how, Values... values) const {
    std::array<void*, sizeof...(Values)> parameters{&values...};
    launch(how, std::span<void*>(parameters));
  }

  // Lower than the device's limit if the kernel needs many registers.
  virtual int max_threads_per_block() const = 0;
  // How many such blocks one multiprocessor runs at once, and how many of those a cooperative launch can rely
  // on.
  virtual int resident_blocks(int threads_per_block, std::size_t shared_bytes) const = 0;
  virtual int cooperating_blocks(int threads_per_block) const {
    return resident_blocks(threads_per_block, 0);
  }

 protected:
  static void count_launch();
};

// Code that is loaded on one device.
class Module {
 public:
  virtual ~Module() = default;

  // By its symbol, which is its name if it is `extern "C"`.
  virtual std::unique_ptr<Function> entry(const std::string& name) const = 0;
};

// The runtime's own kernels on one device. Each is built on first use, and stays loaded. Threads may share
// it.
class ResidentCode {
 public:
  explicit ResidentCode(const Device& device) : device_(device) {}

  const Function& function(const std::string& cuda_text, const std::string& name);

 private:
  struct Loaded {
    std::unique_ptr<Module> module;
    std::map<std::string, std::unique_ptr<Function>> functions;
  };

  const Device& device_;
  std::mutex mutex_;
  std::map<std::string, Loaded> by_text_;
};

}  // namespace percuda::devices
