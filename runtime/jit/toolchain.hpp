#pragma once

#include <cstddef>
#include <string>
#include <vector>

// What passes between the runtime and libpercuda_llvm.so. The two are built and installed together.
namespace percuda::jit {

struct CudaParameter {
  std::string name;
  std::string type;  // Canonical, such as "unsigned int"; for a pointer, of its elements. Empty if unknown.
  bool is_pointer = false;
  bool is_const = false;  // Its elements are.
};

// A `__global__` function or template.
struct CudaKernel {
  std::string name;  // With its namespaces.
  std::vector<CudaParameter> parameters;
};

struct OpenClOptions {
  bool has_doubles = true;
  bool threads_stay_together = true;  // All of a block come to the same meetings.
  bool has_barriers = true;           // If not, one work-item runs all threads of a block that meet.
};

// A pointer is passed as a buffer and an offset. The three buffers of a pc::Fault follow the parameters, and
// then any dynamic shared memory and its size.
struct OpenClKernel {
  struct Parameter {
    std::size_t bytes = 0;
    bool is_pointer = false;
  };

  std::string name;
  std::vector<Parameter> parameters;
  int threads = 0;  // These two are its `__launch_bounds__`, or zero.
  int resident_blocks = 0;
  std::size_t private_bytes = 0;
  bool has_dynamic_shared_memory = false;
  bool is_one_work_item = false;  // For each block.
};

struct OpenClProgram {
  std::string text;
  std::vector<OpenClKernel> kernels;
};

// An empty `cpu` is the host's. Failures are std::runtime_error. One thread at a time may call.
struct Toolchain {
  // Returns an object file.
  std::string (*compile)(const std::string& cpp_text, const std::string& cpu);
  OpenClProgram (*to_opencl)(const std::string& cuda_text, const OpenClOptions& options);
  std::vector<CudaKernel> (*read_kernels)(const std::string& file, const std::string& text);
  std::string (*reformat)(const std::string& text);
};

// The module's one export, a Toolchain. The number changes with this file.
inline constexpr const char* toolchain_symbol = "percuda_toolchain_5";

}  // namespace percuda::jit
