#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "tests/api/fixtures.hpp"

namespace percuda::tests {

void OnEngine::SetUp() {
  engine = PERCUDA_ENGINE_CPU;
  unsetenv("PERCUDA_ENGINE");
  try {
    detail::call(percuda_engine_check, engine);
  } catch (const Error& error) {
    GTEST_SKIP() << error.message();
  }
}

namespace {

TEST_F(OnEngine, AForkedChildRunsOldAndNewKernels) {
  const Kernel set = kernel("set");
  Ints cells(4'000'000);
  set(cells, 1);
  const pid_t child = fork();
  if (child == 0) {
    set(cells, 2);
    kernel("add")(cells, cells, cells);
    _exit(std::ranges::count(cells, 4) == std::ssize(cells) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  set(cells, 3);
  EXPECT_EQ(std::ranges::count(cells, 3), std::ssize(cells));
}

}  // namespace
}  // namespace percuda::tests
