#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "runtime/cuda/device.hpp"

namespace percuda::cuda {

using devices::Launch;

class Function final : public devices::Function {
 public:
  void launch(const Launch& how, std::span<void*> parameters) const override;
  void launch(const Launch& how, std::span<const std::byte> packed_parameters) const override;
  int max_threads_per_block() const override;
  int resident_blocks(int threads_per_block, std::size_t shared_bytes) const override;

  // What its `__shared__` variables of fixed size take.
  int static_shared_bytes() const;
  // Without this, a launch can bring a block's shared memory to 48 KiB at most.
  void allow_shared_bytes(int dynamic_bytes) const;

 private:
  friend class Module;

  Function(const Device& device, api::Function handle) : device_(&device), handle_(handle) {}
  int attribute(api::FunctionAttribute which) const;
  void check_local_memory() const;
  void enqueue(const Launch& how, void** parameters, void** extra) const;

  const Device* device_;
  api::Function handle_;
};

class Module final : public devices::Module {
 public:
  // `image` is a cubin or PTX.
  Module(const Device& device, const std::string& image);
  Module(Module&& other) noexcept;
  ~Module() override;

  const Device& device() const { return *device_; }
  Function function(const std::string& name) const;
  std::unique_ptr<devices::Function> entry(const std::string& name) const override {
    return std::make_unique<Function>(function(name));
  }
  // The address of a `__device__` or `__constant__` variable.
  DevicePointer global(const std::string& name) const;

 private:
  const Device* device_;
  api::Module handle_{};
};

}  // namespace percuda::cuda
