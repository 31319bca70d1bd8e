#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace percuda::jit {

struct ModuleFile {
  std::string path;
  std::string version;  // Changes whenever the file does.
};

// Finds a module beside the library or program that holds this code, or in the library folder of an
// installed program.
std::optional<std::string> find_module_path(std::string_view name);
// Likewise a program, which may be in the program folder of an installed library.
std::optional<std::string> find_program_path(std::string_view name);

// Finds libpercuda_llvm.so. Fails with Code::Unavailable.
ModuleFile find_module();

}  // namespace percuda::jit
