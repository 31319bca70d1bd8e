#pragma once

#include <gtest/gtest.h>

#include "runtime/opencl/opencl.hpp"
#include "runtime/runner/runner.hpp"
#include "tests/common/environment.hpp"
#include "tests/common/new_process.hpp"

namespace percuda::opencl {

class OnOpenCl : public testing::Test {
 protected:
  void SetUp() override {
    if (const auto why = runtime::why_unavailable(Engine::OpenCl)) GTEST_SKIP() << why->message;
  }
};

// OpenCL reads its variables once in a process, so the body runs in a new one, which inherits the variable.
inline void with_variable(const char* name, const char* value, const std::function<void()>& body) {
  if (!std::getenv(name) && runtime::why_unavailable(Engine::OpenCl))
    GTEST_SKIP() << "OpenCL is not available";
  const tests::ScopedVariable variable(name, value);
  tests::in_new_process(body);
}

}  // namespace percuda::opencl
