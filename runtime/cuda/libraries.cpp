#include "runtime/cuda/libraries.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <vector>

#include "src/support/diagnostic.hpp"

namespace percuda::cuda {
namespace {

struct Product {
  const char* name;
  const char* variable;
  const char* remedy;
};

constexpr Product driver_product{
    "the NVIDIA driver", "PERCUDA_CUDA_DRIVER",
    "on a machine with an NVIDIA GPU, install a driver for CUDA 12 or later (nvidia.com/drivers), or set "
    "PERCUDA_CUDA_DRIVER to the path of libcuda.so.1"};

constexpr Product nvrtc_product{"NVRTC, the CUDA compiler library,", "PERCUDA_NVRTC",
                                "install the CUDA Toolkit 12 or 13 (developer.nvidia.com/cuda-downloads) or "
                                "just its cuda-nvrtc package, or "
                                "set PERCUDA_NVRTC to the path of libnvrtc.so"};

std::string variable_or_empty(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

[[noreturn]] void fail_missing(const Product& product, std::string_view detail) {
  fail(Code::Unavailable, fmt::format("{} was not found ({})", product.name, detail), product.remedy);
}

class Library {
 public:
  Library(const Product& product, const std::string& path)
      : product_(product), handle_(dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
    if (!handle_) fail_missing(product, dlerror());
  }

  template <class Signature>
  void bind(Signature*& entry, const char* symbol) const {
    entry = reinterpret_cast<Signature*>(dlsym(handle_, symbol));
    if (!entry) fail_missing(product_, dlerror());
  }

 private:
  Product product_;
  void* handle_;
};

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

// The loader's index holds each library's full path as a C string.
std::string folder_in_loader_index(const std::string& file) {
  std::ifstream index("/etc/ld.so.cache", std::ios::binary);
  for (std::string entry; std::getline(index, entry, '\0');) {
    if (entry.starts_with('/') && entry.ends_with('/' + file)) return folder_of(entry);
  }
  return {};
}

// The user's choices come first, then the system's, then the places where installers put a toolkit.
std::vector<std::string> folders_to_search(const std::string& file) {
  std::vector<std::string> folders;
  const auto add_toolkit = [&](const std::string& root) {
    if (!root.empty()) folders.insert(folders.end(), {root + "/lib64", root + "/lib"});
  };
  std::istringstream library_path(variable_or_empty("LD_LIBRARY_PATH"));
  for (std::string folder; std::getline(library_path, folder, ':');) folders.push_back(folder);
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) add_toolkit(variable_or_empty(name));
  folders.push_back(folder_in_loader_index(file));
  for (const char* root : {"/usr/local/cuda", "/usr/local/cuda-13", "/usr/local/cuda-12", "/opt/cuda"}) {
    add_toolkit(root);
  }
  std::erase(folders, "");
  return folders;
}

// NVRTC asks the loader for its companion by bare name, which fails outside the loader's path unless the
// companion is already there. If this fails too, NVRTC's log names the file.
void preload_builtins(const api::Nvrtc& nvrtc, const std::string& nvrtc_path) {
  int major = 0;
  int minor = 0;
  nvrtc.version(&major, &minor);
  const std::string path = fmt::format("{}/libnvrtc-builtins.so.{}.{}", folder_of(nvrtc_path), major, minor);
  dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
}

}  // namespace

#define PERCUDA_BIND_ENTRY(name, symbol, signature) library.bind(entries.name, #symbol);

api::Driver load_driver() {
  const std::string chosen = variable_or_empty(driver_product.variable);
  const Library library(driver_product, chosen.empty() ? "libcuda.so.1" : chosen);
  api::Driver entries;
  PERCUDA_DRIVER_FUNCTIONS(PERCUDA_BIND_ENTRY)
  return entries;
}

api::Nvrtc load_nvrtc(const std::string& path) {
  const Library library(nvrtc_product, path);
  api::Nvrtc entries;
  PERCUDA_NVRTC_FUNCTIONS(PERCUDA_BIND_ENTRY)
  preload_builtins(entries, path);
  return entries;
}

#undef PERCUDA_BIND_ENTRY

std::string find_nvrtc(int preferred_major) {
  if (std::string chosen = variable_or_empty(nvrtc_product.variable); !chosen.empty()) {
    if (access(chosen.c_str(), R_OK) != 0) {
      fail_missing(nvrtc_product,
                   fmt::format("{} is {}, which cannot be read", nvrtc_product.variable, chosen));
    }
    return chosen.starts_with('/') ? chosen : "./" + chosen;
  }
  for (const int major : {preferred_major, 13, 12}) {
    const std::string file = fmt::format("libnvrtc.so.{}", major);
    for (const std::string& folder : folders_to_search(file)) {
      if (std::string path = fmt::format("{}/{}", folder, file); access(path.c_str(), R_OK) == 0) return path;
    }
  }
  fail_missing(nvrtc_product, "no libnvrtc.so.13 or libnvrtc.so.12");
}

}  // namespace percuda::cuda
