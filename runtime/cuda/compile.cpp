#include "runtime/cuda/compile.hpp"

#include <fmt/core.h>

#include <vector>

#include "runtime/cache/cache.hpp"
#include "runtime/cuda/libraries.hpp"
#include "runtime/cuda/nvrtc.hpp"
#include "runtime/threads/abandonable.hpp"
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

[[noreturn]] void refuse_generated(const std::string& log, int architecture) {
  if (log.find("parameter space overflowed") != std::string::npos) {
    not_supported({}, "a kernel with more parameters and outer variables than a CUDA launch has room for",
                  "put the scalars in an array, or use the cpu engine");
  }
  if (architecture < oldest_architecture) {
    fail(Code::Unavailable, fmt::format("the kernel needs more than an sm_{} has:\n{}", architecture, log),
         "use a GPU of sm_70 or later, or the cpu engine");
  }
  fail(Code::Internal, "NVRTC rejected the generated CUDA:\n" + log,
       "this is a bug in PerCUDA; until it is fixed, another engine can run the kernel");
}

std::string compile_with(const std::string& nvrtc_path, const std::string& cuda_text,
                         const CompileOptions& options) {
  try {
    return run_nvrtc(nvrtc_path, {"kernel.cu", cuda_text, code_flags(options.fast)}, options.architecture,
                     options.output);
  } catch (const Rejection& rejection) {
    refuse_generated(rejection.log, options.architecture);
  }
}

void check_age(const DeviceProperties& card) {
  if (card.architecture >= oldest_architecture) return;
  fail(Code::Unavailable,
       fmt::format("the GPU is too old: {} is an sm_{}, and kernels need sm_{} (Volta) or later", card.name,
                   card.architecture, oldest_architecture),
       "use the cpu engine, as auto does");
}

void check_nvrtc_serves(int architecture) {
  if (!find_nvrtc_for(architecture).ends_with(".so.13") || !needs_nvrtc_12(architecture)) return;
  fail(Code::Unavailable,
       fmt::format("NVRTC 13 is the only one found, and it cannot serve an sm_{} with a driver for CUDA {}",
                   architecture, driver_version() / 1000),
       "install NVRTC 12, or for an sm_75 or later a driver for CUDA 13");
}

}  // namespace

std::string compile(const std::string& cuda_text, const CompileOptions& options) {
  return compile_with(find_nvrtc_for(options.architecture), cuda_text, options);
}

Module build_module(const Device& device, const std::string& cuda_text, bool fast) {
  driver();  // A forked child need not compile to learn that it cannot load.
  check_age(device.properties());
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
  const auto compile_and_keep = [=] {
    std::string image = compile_with(nvrtc_path, cuda_text, {architecture, fast, Output::Loadable});
    store.insert(key, image);
    return image;
  };
  return {device, threads::result_of_abandonable(compile_and_keep)};
}

std::unique_ptr<devices::Module> Device::build(const devices::Source& source) const {
  return std::make_unique<Module>(build_module(*this, source.text, source.fast));
}

NvrtcDescription describe_nvrtc() {
  NvrtcDescription description{.path = find_nvrtc_for(CompileOptions{}.architecture)};
  load_nvrtc(description.path).version(&description.major, &description.minor);
  return description;
}

void require_nvrtc() {
  if (stage() == Stage::Started && device_count() > 0)
    return check_nvrtc_serves(describe_device(0).architecture);
  find_nvrtc_for(CompileOptions{}.architecture);
}

void require_card(int ordinal) {
  find_nvrtc_for(CompileOptions{}.architecture);
  const DeviceProperties card = describe_device(ordinal);
  check_age(card);
  check_nvrtc_serves(card.architecture);
}

}  // namespace percuda::cuda
