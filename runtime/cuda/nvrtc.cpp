#include "runtime/cuda/nvrtc.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "runtime/cuda/libraries.hpp"
#include "runtime/threads/fork_safe.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::cuda {
namespace {

using api::NvrtcResult;

constexpr int oldest_architecture_of_cuda_13 = 75;

class Compilation {
 public:
  Compilation(const std::string& nvrtc_path, const NvrtcInput& input) : nvrtc_(load_nvrtc(nvrtc_path)) {
    expect(nvrtc_.version(&version_.first, &version_.second));
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const Header& header : input.headers) {
      names.push_back(header.name);
      texts.push_back(header.text);
    }
    expect(nvrtc_.create(&program_, input.text.c_str(), input.file.c_str(), static_cast<int>(names.size()),
                         texts.data(), names.data()));
  }
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation() { nvrtc_.destroy(&program_); }

  std::string run(std::vector<std::string> flags, int wanted, Output output) const {
    const int architecture = choose_architecture(wanted, output);
    const bool to_ptx = output == Output::Ptx || architecture != wanted;
    if (output == Output::Loadable) check_driver(to_ptx);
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

  int choose_architecture(int wanted, Output output) const {
    int count = 0;
    expect(nvrtc_.architecture_count(&count));
    std::vector<int> known(count);  // In ascending order.
    expect(nvrtc_.architectures(known.data()));

    const auto newer = std::ranges::upper_bound(known, wanted);
    const bool for_device = output == Output::Loadable;
    if (newer != known.begin() && (newer[-1] == wanted || for_device)) return newer[-1];
    std::string list;
    for (const int architecture : known) list += fmt::format(" sm_{}", architecture);
    fail(for_device ? Code::Unavailable : Code::Option,
         fmt::format("NVRTC {}.{} cannot compile for sm_{}", version_.first, version_.second, wanted),
         fmt::format("it knows{}; PERCUDA_NVRTC chooses another NVRTC", list));
  }

  // A driver loads the cubins of all its major version, but no PTX that is newer than itself.
  void check_driver(bool for_ptx) const {
    const std::pair driver(driver_version() / 1000, driver_version() % 1000 / 10);
    if (for_ptx ? driver >= version_ : driver.first >= version_.first) return;
    fail(Code::Unavailable,
         fmt::format("the NVIDIA driver is for CUDA {}.{}, and cannot load what NVRTC {}.{} makes",
                     driver.first, driver.second, version_.first, version_.second),
         "update the NVIDIA driver, or set PERCUDA_NVRTC to an NVRTC that is no newer than it");
  }

  void translate(const std::vector<std::string>& flags) const {
    std::vector<const char*> pointers(flags.size());
    std::ranges::transform(flags, pointers.begin(), [](const std::string& flag) { return flag.c_str(); });
    const NvrtcResult result = nvrtc_.compile(program_, static_cast<int>(pointers.size()), pointers.data());
    if (result == NvrtcResult::Success || result == NvrtcResult::OutOfMemory) return expect(result);
    throw Rejection{read_text(nvrtc_.log_size, nvrtc_.log)};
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

}  // namespace

bool needs_nvrtc_12(int architecture) {
  return architecture < oldest_architecture_of_cuda_13 ||
         (stage() == Stage::Started && driver_version() < 13000);
}

std::string find_nvrtc_for(int architecture) { return find_nvrtc(needs_nvrtc_12(architecture) ? 12 : 13); }

// Loading NVRTC to ask its version costs more than a hit in the cache saves, so its file stands for it.
std::string identify_nvrtc(const std::string& path) {
  struct stat file {};
  stat(path.c_str(), &file);
  return fmt::format("{} {} {}", path, file.st_size, file.st_mtime);
}

std::string run_nvrtc(const std::string& path, const NvrtcInput& input, int architecture, Output output) {
  const threads::ForkDelay delay;  // NVRTC has locks of its own.
  return Compilation(path, input).run(input.flags, architecture, output);
}

}  // namespace percuda::cuda
