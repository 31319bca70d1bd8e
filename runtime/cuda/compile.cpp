#include "runtime/cuda/compile.hpp"

#include <fmt/core.h>

#include <vector>

#include "runtime/cache/cache.hpp"
#include "runtime/cuda/libraries.hpp"
#include "runtime/cuda/nvrtc.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/text.hpp"

namespace percuda::cuda {
namespace {

// The flags that decide what code comes out, apart from the architecture.
std::vector<std::string> code_flags(bool fast) {
  std::vector<std::string> flags{"--std=c++17", "--device-int128", "-lineinfo", "--prec-div=true",
                                 "--prec-sqrt=true"};
  if (fast) flags.emplace_back("--fmad=true");
  return flags;
}

std::string compile_with(const std::string& nvrtc_path, const std::string& cuda_text,
                         const CompileOptions& options) {
  try {
    return run_nvrtc(nvrtc_path, {"kernel.cu", cuda_text, code_flags(options.fast)}, options.architecture,
                     options.output);
  } catch (const Rejection& rejection) {
    fail(Code::Internal, "NVRTC rejected the generated CUDA:\n" + rejection.log,
         "this is a bug in PerCUDA; until it is fixed, another engine can run the kernel");
  }
}

}  // namespace

std::string compile(const std::string& cuda_text, const CompileOptions& options) {
  return compile_with(find_nvrtc_for(options.architecture), cuda_text, options);
}

Module build_module(const Device& device, const std::string& cuda_text, bool fast) {
  driver();  // A forked child need not compile to learn that it cannot load.
  const int architecture = device.properties().architecture;
  const std::string nvrtc_path = find_nvrtc_for(architecture);
  const cache::Key key{"cuda", cuda_text, joined(code_flags(fast), " "), identify_nvrtc(nvrtc_path),
                       std::to_string(architecture)};

  const cache::Cache store = cache::Cache::of_user();
  if (const std::optional<std::string> image = store.find(key)) {
    try {
      return {device, *image};
    } catch (const Error&) {
      // If the entry is at fault, a compile replaces it. If not, the error comes again.
    }
  }
  const std::string image = compile_with(nvrtc_path, cuda_text, {architecture, fast, Output::Loadable});
  store.insert(key, image);
  return {device, image};
}

NvrtcDescription describe_nvrtc() {
  NvrtcDescription description{.path = find_nvrtc_for(CompileOptions{}.architecture)};
  load_nvrtc(description.path).version(&description.major, &description.minor);
  return description;
}

void require_nvrtc() { find_nvrtc_for(CompileOptions{}.architecture); }

}  // namespace percuda::cuda
