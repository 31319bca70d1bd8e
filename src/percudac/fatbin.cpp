// NVIDIA does not document the format, and it varies with the architecture, so their own tool packs it.

#include "src/percudac/fatbin.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <vector>

#include "runtime/cuda/compile.hpp"
#include "runtime/data/files.hpp"
#include "src/percudac/data.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::cli {
namespace {

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "percudac-XXXXXX") {
    if (!::mkdtemp(path_.data())) {
      fail(Code::Data, fmt::format("cannot make {}: {}", path_, std::generic_category().message(errno)));
    }
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string file(std::string_view name) const { return fmt::format("{}/{}", path_, name); }

 private:
  std::string path_;
};

// That of the toolkit which NVRTC is in, or else a name to seek on the PATH.
std::string find_fatbinary() {
  std::filesystem::path folder = cuda::describe_nvrtc().path;
  while (folder.has_relative_path()) {
    folder = folder.parent_path();
    if (std::string tool = folder / "bin/fatbinary"; ::access(tool.c_str(), X_OK) == 0) return tool;
  }
  return "fatbinary";
}

void run_fatbinary(std::vector<std::string> words) {
  words.insert(words.begin(), find_fatbinary());
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  if (::posix_spawnp(&child, argv[0], nullptr, nullptr, argv.data(), environ) != 0) {
    fail(Code::Unavailable, "a fatbin needs the CUDA Toolkit's fatbinary, which was not found",
         "install nvcc, which comes with it, or make a cubin for each --arch");
  }
  int status = 0;
  if (::waitpid(child, &status, 0) != child || status != 0) fail(Code::Unavailable, words[0] + " has failed");
}

}  // namespace

std::string compile_fatbin(const std::string& cuda_text, std::span<const int> architectures, bool fast) {
  const TemporaryFolder folder;
  const std::string fatbin = folder.file("kernel.fatbin");
  std::vector<std::string> words{"--64", "--create=" + fatbin};
  const auto add = [&](int architecture, cuda::Output output, std::string_view kind) {
    const std::string path = folder.file(fmt::format("sm_{}.{}", architecture, kind));
    OutputFile image(path);
    image.writer().write(cuda::compile(cuda_text, {architecture, fast, output}));
    image.commit();
    words.push_back(fmt::format("--image3=kind={},sm={},file={}", kind, architecture, path));
  };
  for (const int architecture : architectures) add(architecture, cuda::Output::Cubin, "elf");
  add(std::ranges::max(architectures), cuda::Output::Ptx, "ptx");
  run_fatbinary(std::move(words));
  return read_file(fatbin);
}

}  // namespace percuda::cli
