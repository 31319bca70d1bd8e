#include "tests/common/environment.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

namespace percuda::tests {
namespace {

void assign(const std::string& name, const std::optional<std::string>& value) {
  if (value) {
    setenv(name.c_str(), value->c_str(), 1);
  } else {
    unsetenv(name.c_str());
  }
}

// Every test program links this file, so none touches the user's cache, however it is started.
class PrivateCache : public testing::Environment {
  void SetUp() override { assign("PERCUDA_CACHE", folder_); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string folder_ = testing::TempDir() + "percuda-test-cache-" + std::to_string(getpid());
};

[[maybe_unused]] const testing::Environment* const private_cache =
    testing::AddGlobalTestEnvironment(new PrivateCache);

}  // namespace

ScopedVariable::ScopedVariable(std::string name, const std::optional<std::string>& value)
    : name_(std::move(name)) {
  if (const char* previous = std::getenv(name_.c_str())) previous_ = previous;
  assign(name_, value);
}

ScopedVariable::~ScopedVariable() { assign(name_, previous_); }

ScratchFolder::ScratchFolder() : path_(testing::TempDir() + "percuda-test-XXXXXX") {
  if (!mkdtemp(path_.data())) throw std::system_error(errno, std::generic_category(), path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void skip_for_want_of_gpu(const std::string& reason) {
  if (std::getenv("PERCUDA_TEST_NEEDS_GPU")) FAIL() << "This test needs a GPU: " << reason;
  GTEST_SKIP() << "This test needs a GPU: " << reason;
}

}  // namespace percuda::tests
