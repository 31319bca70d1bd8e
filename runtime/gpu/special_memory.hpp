#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/cuda/image.hpp"
#include "runtime/cuda/module.hpp"
#include "runtime/engine/call.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::gpu {

// A kernel's constant memory, textures and surfaces, with CUDA. An array's home stays in ordinary memory, so
// each call copies it in, and a surface back out. Threads may share this, and then take turns.
class SpecialMemory {
 public:
  SpecialMemory(const cuda::Device& device, const ir::Kernel& kernel)
      : device_(device), kernel_(kernel), images_(kernel.arrays.size()) {}

  // `addresses` are those of the call's arrays. `run` gets what the kernel takes in their place, and returns
  // when it has ended.
  void lend(const runtime::Call& call, std::span<const std::uint64_t> addresses,
            const devices::Module& module, devices::Stream stream,
            FunctionRef<void(std::span<const std::uint64_t>)> run);

 private:
  // It is kept for as long as calls have one shape.
  struct KeptImage {
    runtime::Shape shape;
    std::unique_ptr<cuda::Image> image;
  };

  const cuda::Image& image_for(std::size_t array, const runtime::Shape& shape);

  const cuda::Device& device_;
  const ir::Kernel& kernel_;
  std::mutex mutex_;
  std::vector<KeptImage> images_;  // By array.
};

}  // namespace percuda::gpu
