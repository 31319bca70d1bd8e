#pragma once

#include <gtest/gtest.h>

#include <string>

#include "runtime/cuda/device.hpp"
#include "runtime/runner/runner.hpp"
#include "src/support/diagnostic.hpp"
#include "tests/common/environment.hpp"

namespace percuda::collective {

// Null, and the test is skipped, if there is no GPU.
inline cuda::Device* gpu_or_skip() {
  try {
    return &cuda::Device::get(0);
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
  cuda::Device* device() const { return device_; }

 private:
  cuda::Device* device_ = nullptr;
};

// For tests that compile kernels.
class OnEachEngine : public OnEachSide {
 protected:
  void SetUp() override {
    OnEachSide::SetUp();
    if (const auto why = runtime::why_unavailable(Engine::Cpu)) GTEST_SKIP() << why->message;
  }
  static Engine engine() { return GetParam() ? Engine::Gpu : Engine::Cpu; }
};

}  // namespace percuda::collective
