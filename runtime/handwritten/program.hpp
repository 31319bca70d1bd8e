#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/cuda/module.hpp"
#include "runtime/handwritten/signature.hpp"
#include "runtime/runner/argument.hpp"

namespace percuda::handwritten {

struct Launch {
  std::array<std::uint64_t, 3> grid{1, 1, 1};  // Along CUDA's x, y and z.
  std::array<std::uint64_t, 3> block{1, 1, 1};
  std::uint64_t shared_bytes = 0;
  cuda::Stream stream = cuda::Stream::Default;
};

struct Timing {
  double copy_seconds = 0;
  double run_seconds = 0;  // By the GPU's clock.
};

// Whether the name ends in .cu, .ptx or .cubin.
bool is_cuda_file(std::string_view path);

// Someone's own CUDA C++, PTX or cubin, for one GPU. Everything throws Error. Threads may share it.
class Program {
 public:
  // Compiles for that GPU, which starts CUDA. Where there is none, it still finds the errors and the kernels.
  Program(std::string file, std::string contents, int device);

  int device() const { return device_; }
  const std::vector<Kernel>& kernels() const { return kernels_; }
  // The name may be empty if there is only one.
  const Kernel& kernel(std::string_view name) const;

  // Returns when the kernel has ended. An array for a pointer that is not const is written in place, and text
  // gives the bytes of a struct. `timing` may be null.
  void launch(const Kernel& kernel, const Launch& how, std::span<const runtime::Argument> arguments,
              Timing* timing = nullptr);

 private:
  cuda::Function load(const Kernel& kernel, const cuda::Device& device);

  std::string file_;
  int device_;
  std::string image_;
  std::vector<Kernel> kernels_;
  std::mutex mutex_;
  std::optional<cuda::Module> module_;
};

}  // namespace percuda::handwritten
