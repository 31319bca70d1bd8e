#pragma once

#include <map>
#include <memory>
#include <string>

// What passes between the runtime and libpercuda_llvm.so. The two are built and installed together.
namespace percuda::jit {

using AnyFunction = void();

struct LinkedObject {
  std::map<std::string, AnyFunction*> functions;
  std::shared_ptr<const void> memory;  // Keeps the functions mapped.
};

// An empty `cpu` is the host's. Failures are std::runtime_error. One thread at a time may call.
struct Toolchain {
  // LLVM's version, and exactly which instructions it will use.
  std::string (*describe)(const std::string& cpu);
  // Returns an object file.
  std::string (*compile)(const std::string& cpp_text, const std::string& cpu);
  LinkedObject (*link)(const std::string& object_file);
};

// The module's one export, a Toolchain. The number changes with this file.
inline constexpr const char* toolchain_symbol = "percuda_toolchain_1";

}  // namespace percuda::jit
