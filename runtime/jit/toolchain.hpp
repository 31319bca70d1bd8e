#pragma once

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

// An empty `cpu` is the host's. Failures are std::runtime_error. One thread at a time may call.
struct Toolchain {
  // Returns an object file.
  std::string (*compile)(const std::string& cpp_text, const std::string& cpu);
  std::vector<CudaKernel> (*read_kernels)(const std::string& file, const std::string& text);
  std::string (*reformat)(const std::string& text);
};

// The module's one export, a Toolchain. The number changes with this file.
inline constexpr const char* toolchain_symbol = "percuda_toolchain_3";

}  // namespace percuda::jit
