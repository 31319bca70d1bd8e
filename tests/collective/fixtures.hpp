#pragma once

#include <gtest/gtest.h>

#include <string>

#include "runtime/runner/engine_choice.hpp"
#include "runtime/runner/runner.hpp"
#include "src/support/diagnostic.hpp"
#include "tests/common/environment.hpp"
#include "tests/common/gpu_engine.hpp"

namespace percuda::collective {

// Null, and the test is skipped, if there is no GPU.
inline devices::Device* gpu_or_skip() {
  try {
    return runtime::named_device(tests::gpu_engine(), 0);
  } catch (const Error& error) {
    tests::skip_for_want_of_gpu(error.what());
    return nullptr;
  }
}

// The parameter says whether the test runs on the GPU.
class OnEachSide : public testing::TestWithParam<bool> {
 public:
  static std::string name_of_side(const testing::TestParamInfo<bool>& side) {
    return side.param ? "Gpu" : "Host";
  }

 protected:
  void SetUp() override { device_ = GetParam() ? gpu_or_skip() : nullptr; }
  devices::Device* device() const { return device_; }

 private:
  devices::Device* device_ = nullptr;
};

// For tests that compile kernels.
class OnEachEngine : public OnEachSide {
 protected:
  void SetUp() override {
    OnEachSide::SetUp();
    if (const auto why = runtime::why_unavailable(Engine::Cpu)) GTEST_SKIP() << why->message;
  }
  static Engine engine() { return GetParam() ? tests::gpu_engine() : Engine::Cpu; }
};

}  // namespace percuda::collective
