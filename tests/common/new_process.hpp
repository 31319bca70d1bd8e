#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <functional>
#include <iostream>

namespace percuda::tests {

// Checks the expectations of `body` in a process of its own, for what happens once in a process, such as the
// start of CUDA. That process runs the test from its beginning.
inline void in_new_process(const std::function<void()>& body) {
  // GoogleTest hides the child's own reports, so they are passed on through its standard error.
  const auto run_and_exit = [&] {
    body();
    const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int part = 0; part < result.total_part_count(); ++part) std::cerr << result.GetTestPartResult(part);
    _exit(result.Failed() ? 1 : 0);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(run_and_exit(), testing::ExitedWithCode(0), "");
}

}  // namespace percuda::tests
