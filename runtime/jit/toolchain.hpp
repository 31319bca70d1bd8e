#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

// What passes between the runtime and libpercuda_llvm.so. The two are built and installed together.
namespace percuda::jit {

using AnyFunction = void();

struct LinkedObject {
  std::map<std::string, AnyFunction*> functions;
  std::shared_ptr<const void> memory;  // Keeps the functions mapped.
};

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
  // LLVM's version, and exactly which instructions it will use.
  std::string (*describe)(const std::string& cpu);
  // Returns an object file.
  std::string (*compile)(const std::string& cpp_text, const std::string& cpu);
  LinkedObject (*link)(const std::string& object_file);
  std::vector<CudaKernel> (*read_kernels)(const std::string& file, const std::string& text);
  std::string (*reformat)(const std::string& text);
};

// The module's one export, a Toolchain. The number changes with this file.
inline constexpr const char* toolchain_symbol = "percuda_toolchain_2";

}  // namespace percuda::jit
