#include "runtime/cuda/compile.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "runtime/cache/cache.hpp"
#include "runtime/cuda/libraries.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::cuda {
namespace {

using api::NvrtcResult;

constexpr int oldest_architecture_of_cuda_13 = 75;

// NVRTC 13 has dropped the older cards, and what it makes needs a driver for CUDA 13.
std::string find_nvrtc_for(int architecture) {
  const bool old_driver = stage() == Stage::Started && driver_version() < 13000;
  return find_nvrtc(old_driver || architecture < oldest_architecture_of_cuda_13 ? 12 : 13);
}

// The flags that decide what code comes out, apart from the architecture.
std::vector<std::string> code_flags(bool fast) {
  std::vector<std::string> flags{"--std=c++17", "--device-int128", "-lineinfo", "--prec-div=true",
                                 "--prec-sqrt=true"};
  if (fast) flags.emplace_back("--fmad=true");
  return flags;
}

class Compilation {
 public:
  Compilation(const std::string& nvrtc_path, const std::string& cuda_text) : nvrtc_(load_nvrtc(nvrtc_path)) {
    expect(nvrtc_.version(&version_.first, &version_.second));
    expect(nvrtc_.create(&program_, cuda_text.c_str(), "kernel.cu", 0, nullptr, nullptr));
  }
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation() { nvrtc_.destroy(&program_); }

  std::string run(const CompileOptions& options) const {
    const int architecture = choose_architecture(options);
    const bool to_ptx = options.output == Output::Ptx || architecture != options.architecture;
    std::vector<std::string> flags = code_flags(options.fast);
    flags.push_back(fmt::format("--gpu-architecture={}_{}", to_ptx ? "compute" : "sm", architecture));
    // NVRTC's own cache would start CUDA, after which the program could not fork.
    if (version_ >= std::pair(12, 9)) flags.emplace_back("--no-cache");
    translate(flags);
    return to_ptx ? read_text(nvrtc_.ptx_size, nvrtc_.ptx) : read_bytes(nvrtc_.cubin_size, nvrtc_.cubin);
  }

 private:
  using SizeOf = NvrtcResult (*)(api::Program, std::size_t*);
  using Read = NvrtcResult (*)(api::Program, char*);

  void expect(NvrtcResult result) const {
    if (result == NvrtcResult::OutOfMemory) {
      fail(Code::Memory, "out of memory: NVRTC cannot compile the kernel");
    }
    if (result != NvrtcResult::Success) {
      fail(Code::Internal, fmt::format("NVRTC failed: {}", nvrtc_.error_text(result)));
    }
  }

  int choose_architecture(const CompileOptions& options) const {
    int count = 0;
    expect(nvrtc_.architecture_count(&count));
    std::vector<int> known(count);  // In ascending order.
    expect(nvrtc_.architectures(known.data()));

    const auto newer = std::ranges::upper_bound(known, options.architecture);
    const bool for_device = options.output == Output::Loadable;
    if (newer != known.begin() && (newer[-1] == options.architecture || for_device)) return newer[-1];
    std::string list;
    for (const int architecture : known) list += fmt::format(" sm_{}", architecture);
    fail(for_device ? Code::Unavailable : Code::Option,
         fmt::format("NVRTC {}.{} cannot compile for sm_{}", version_.first, version_.second,
                     options.architecture),
         fmt::format("it knows{}; PERCUDA_NVRTC chooses another NVRTC", list));
  }

  void translate(const std::vector<std::string>& flags) const {
    std::vector<const char*> pointers(flags.size());
    std::ranges::transform(flags, pointers.begin(), [](const std::string& flag) { return flag.c_str(); });
    const NvrtcResult result = nvrtc_.compile(program_, static_cast<int>(pointers.size()), pointers.data());
    if (result == NvrtcResult::Success || result == NvrtcResult::OutOfMemory) return expect(result);
    fail(Code::Internal,
         fmt::format("NVRTC rejected the generated CUDA ({}):\n{}", nvrtc_.error_text(result),
                     read_text(nvrtc_.log_size, nvrtc_.log)),
         "this is a bug in PerCUDA; until it is fixed, another engine can run the kernel");
  }

  std::string read_bytes(SizeOf size_of, Read read) const {
    std::size_t size = 0;
    expect(size_of(program_, &size));
    std::string bytes(size, '\0');
    expect(read(program_, bytes.data()));
    return bytes;
  }

  std::string read_text(SizeOf size_of, Read read) const {
    std::string text = read_bytes(size_of, read);
    if (text.ends_with('\0')) text.pop_back();
    return text;
  }

  api::Nvrtc nvrtc_;
  std::pair<int, int> version_;
  api::Program program_{};
};

// Loading NVRTC to ask its version costs more than a hit saves, so its file stands for it.
std::string identify_toolchain(const std::string& nvrtc_path) {
  struct stat file {};
  stat(nvrtc_path.c_str(), &file);
  return fmt::format("{} {} {}", nvrtc_path, file.st_size, file.st_mtime);
}

}  // namespace

std::string compile(const std::string& cuda_text, const CompileOptions& options) {
  return Compilation(find_nvrtc_for(options.architecture), cuda_text).run(options);
}

Module build_module(const Device& device, const std::string& cuda_text, bool fast) {
  driver();  // A forked child need not compile to learn that it cannot load.
  const int architecture = device.properties().architecture;
  const std::string nvrtc_path = find_nvrtc_for(architecture);
  std::string flags;
  for (const std::string& flag : code_flags(fast)) flags += flag + ' ';
  const cache::Key key{"cuda", cuda_text, flags, identify_toolchain(nvrtc_path),
                       std::to_string(architecture)};

  const cache::Cache store = cache::Cache::of_user();
  if (const std::optional<std::string> image = store.find(key)) {
    try {
      return {device, *image};
    } catch (const Error&) {
      // If the entry is at fault, a compile replaces it. If not, the error comes again.
    }
  }
  const std::string image = Compilation(nvrtc_path, cuda_text).run({architecture, fast, Output::Loadable});
  store.insert(key, image);
  return {device, image};
}

NvrtcDescription describe_nvrtc() {
  NvrtcDescription description{.path = find_nvrtc_for(oldest_architecture_of_cuda_13)};
  load_nvrtc(description.path).version(&description.major, &description.minor);
  return description;
}

void require_nvrtc() { find_nvrtc_for(oldest_architecture_of_cuda_13); }

}  // namespace percuda::cuda
