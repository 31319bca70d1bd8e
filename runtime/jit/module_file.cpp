#include "runtime/jit/module_file.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "src/support/diagnostic.hpp"

namespace percuda::jit {
namespace {

// The loader remembers a library's folder in full, even if the program has changed directory since.
std::string own_folder() {
  Dl_info symbol;
  link_map* binary = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_folder), &symbol, reinterpret_cast<void**>(&binary), RTLD_DL_LINKMAP);
  std::array<char, PATH_MAX + 1> path{};
  const bool is_library = binary && binary->l_name[0] != '\0';
  if (is_library && dlinfo(binary, RTLD_DI_ORIGIN, path.data()) == 0) return path.data();
  if (readlink("/proc/self/exe", path.data(), PATH_MAX) < 0) return {};
  const std::string program = path.data();
  return program.substr(0, program.rfind('/'));
}

std::optional<std::string> find_here_or_in(const char* other_folder, std::string_view name) {
  for (const char* place : {"", other_folder}) {
    const std::string path = fmt::format("{}/{}{}", own_folder(), place, name);
    if (access(path.c_str(), F_OK) == 0) return path;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_module_path(std::string_view name) {
  return find_here_or_in(PERCUDA_BIN_TO_LIB "/", name);
}

std::optional<std::string> find_program_path(std::string_view name) {
  return find_here_or_in(PERCUDA_LIB_TO_BIN "/", name);
}

ModuleFile find_module() {
  const std::optional<std::string> path = find_module_path("libpercuda_llvm.so");
  if (struct stat file{}; path && stat(path->c_str(), &file) == 0) {
    return {*path, fmt::format("{} {}", file.st_size, file.st_mtime)};
  }
  fail(percuda::Code::Unavailable,
       fmt::format("this PerCUDA was built without LLVM (there is no libpercuda_llvm.so for {})",
                   own_folder()),
       "install LLVM and Clang, 16 or later, with their headers (Debian and Ubuntu: llvm-VERSION-dev, "
       "libclang-VERSION-dev and libclang-cppVERSION-dev), and build PerCUDA again");
}

}  // namespace percuda::jit
