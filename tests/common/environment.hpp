#pragma once

#include <optional>
#include <string>

namespace percuda::tests {

// Sets an environment variable, or with nothing unsets it, for as long as it lives.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::optional<std::string>& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  std::string name_;
  std::optional<std::string> previous_;
};

// A new, empty folder, which goes with all that is in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// For SetUp. Skips the test, but under `./dev gpu-test`, which sets PERCUDA_TEST_NEEDS_GPU, fails it.
void skip_for_want_of_gpu(const std::string& reason);

}  // namespace percuda::tests
