#pragma once

#include <string>

namespace percuda::jit {

struct ModuleFile {
  std::string path;
  std::string version;  // Changes whenever the file does.
};

// Finds libpercuda_llvm.so beside the library or program that holds this code, or in the library folder of
// an installed program. Fails with Code::Unavailable.
ModuleFile find_module();

}  // namespace percuda::jit
