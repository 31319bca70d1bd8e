#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <functional>
#include <vector>

#include "runtime/cuda/compile.hpp"
#include "runtime/cuda/device.hpp"
#include "runtime/devices/buffer.hpp"
#include "tests/common/environment.hpp"
#include "tests/common/errors.hpp"
#include "tests/common/nvrtc.hpp"

namespace percuda::cuda {

using Bytes = std::vector<std::byte>;
using devices::DeviceBuffer;
using devices::Purpose;
using tests::fails_with;

// Each test program defines SetUp, to choose its driver.
class OnDevice : public testing::Test {
 protected:
  void SetUp() override;
  static Device& device() { return Device::get(0); }
};

class WithNvrtc : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (const auto reason = tests::why_no_nvrtc()) GTEST_SKIP() << *reason;
  }
};

// No two stretches of it are alike, so a misplaced chunk shows.
Bytes noise(std::size_t size);
Bytes download(const Device& device, DevicePointer source, std::size_t size);
// Whether the expectations in `body` hold in a forked child.
bool passes_in_child(const std::function<void()>& body);

}  // namespace percuda::cuda
