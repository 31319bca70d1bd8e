// What only a driver that counts and fails on demand can show.

#include <optional>
#include <thread>

#include "runtime/cuda/device.hpp"
#include "runtime/cuda/memory.hpp"
#include "runtime/cuda/module.hpp"
#include "runtime/cuda/staging.hpp"
#include "runtime/cuda/stream.hpp"
#include "runtime/devices/buffer.hpp"
#include "tests/cuda/fake_fixtures.hpp"

namespace percuda::cuda {

void OnDevice::SetUp() {
  const tests::ScopedVariable fake_driver("PERCUDA_CUDA_DRIVER", fake_driver_file);
  fake::controls() = {};
  ASSERT_TRUE(driver_is_installed());
  device().pool().trim();
  fake::controls() = {};
}

namespace {

constexpr std::size_t mebibyte = 1 << 20;

TEST_F(OnDevice, ThePoolReusesABlockOfAboutTheSameSize) {
  for (std::size_t size = 600; size < 1000; ++size) const DeviceBuffer buffer(device(), size);
  EXPECT_EQ(allocations(), 1);
  EXPECT_EQ(calls_to("cuMemFree_v2"), 0);
  const DeviceBuffer first(device(), 1000);
  const DeviceBuffer second(device(), 1000);
  EXPECT_NE(first.pointer(), second.pointer());
}

TEST_F(OnDevice, ThePoolDoesNotSpendALargeBlockOnASmallRequest) {
  device().pool().give_back(device().pool().take(8 * mebibyte));
  const DeviceBuffer small(device(), mebibyte);
  EXPECT_EQ(device().pool().usage().bytes_at_rest, 8 * mebibyte);
}

TEST_F(OnDevice, ThePoolKeepsAWorkspaceForTheNextOne) {
  const DevicePointer first = DeviceBuffer(device(), 4 * mebibyte, Purpose::Workspace).pointer();
  const DeviceBuffer data(device(), 4 * mebibyte);
  EXPECT_NE(data.pointer(), first);
  EXPECT_EQ(DeviceBuffer(device(), 4 * mebibyte, Purpose::Workspace).pointer(), first);
}

TEST_F(OnDevice, ThePoolGivesUpWhatRestsBeforeItFails) {
  device().pool().give_back(device().pool().take(8 * mebibyte));
  const DeviceBuffer all(device(), fake::memory_bytes);
  EXPECT_EQ(device().pool().usage().bytes_at_rest, 0U);
  EXPECT_TRUE(fails_with(Code::Memory, "1.0 MiB are needed, and GPU 0 has 0.0 MiB free of 64.0",
                         [] { const DeviceBuffer more(device(), mebibyte); }));
}

TEST_F(OnDevice, ThePoolKeepsAtMostAQuarterOfTheCard) {
  std::vector<DeviceBuffer> buffers(12);
  for (DeviceBuffer& buffer : buffers) buffer = DeviceBuffer(device(), 2 * mebibyte);
  buffers.emplace_back(device(), 20 * mebibyte);
  buffers.clear();
  EXPECT_EQ(device().free_bytes(), fake::memory_bytes / 4 * 3);
}

TEST_F(OnDevice, OnlyLargeCopiesAreStaged) {
  const Bytes bytes = noise(3 * Staging::chunk_bytes);
  const DeviceBuffer buffer(device(), bytes.size());
  device().copy_to_device(buffer.pointer(), std::span(bytes).first(1000));
  EXPECT_EQ(fake::controls().pinned_copies, 0);
  device().copy_to_device(buffer.pointer(), bytes);
  EXPECT_EQ(fake::controls().pinned_copies, 3);
  EXPECT_TRUE(device().is_idle(Stream::Default));
  download(device(), buffer.pointer(), bytes.size());
  EXPECT_EQ(fake::controls().pinned_copies, 6);
}

TEST_F(OnDevice, ALargeCopyManagesWithoutPinnedMemory) {
  fake::controls().failures["cuMemHostAlloc"] = api::Result::OutOfMemory;
  const Device& unused = Device::get(1);
  const Bytes bytes = noise(Staging::least_bytes);
  const DeviceBuffer buffer(unused, bytes.size());
  unused.copy_to_device(buffer.pointer(), bytes);
  EXPECT_TRUE(download(unused, buffer.pointer(), bytes.size()) == bytes);
  EXPECT_EQ(fake::controls().pinned_copies, 0);
}

TEST_F(OnDevice, AThreadEntersTheFirstDevicesContextOnce) {
  std::jthread([] {
    for (int round = 0; round < 10; ++round) device().synchronize(Stream::Default);
  }).join();
  EXPECT_EQ(calls_to("cuCtxSetCurrent"), 1);
}

TEST_F(OnDevice, QueuedWorkIsNotIdle) {
  const DeviceBuffer buffer(device(), 1);
  Event start(device());
  Event end(device());
  start.record(Stream::Default);
  device().enqueue_fill(buffer.pointer(), std::byte{1}, 1, Stream::Default);
  end.record(Stream::Default);
  EXPECT_FALSE(device().is_idle(Stream::Default));
  EXPECT_DOUBLE_EQ(end.seconds_since(start), 0.002);
  EXPECT_TRUE(device().is_idle(Stream::Default));
}

TEST_F(OnDevice, AModuleLaunchesAndIsUnloadedOnce) {
  std::optional<Module> module = Module(device(), "image");
  module->function("kernel").launch({}, std::as_bytes(std::span("abc", 3)));
  EXPECT_EQ(fake::controls().last_packed_parameters, "abc");
  module.reset();
  EXPECT_EQ(calls_to("cuModuleUnload"), 1);
}

TEST_F(OnDevice, ALaunchThatLacksMemoryEmptiesThePool) {
  device().pool().give_back(device().pool().take(mebibyte));
  const Module module(device(), "image");
  fake::controls().failures["cuLaunchKernel"] = api::Result::OutOfMemory;
  EXPECT_TRUE(fails_with(Code::Memory, "cannot launch the kernel",
                         [&] { module.function("kernel").launch({}, Bytes{}); }));
  EXPECT_EQ(calls_to("cuLaunchKernel"), 2);
  EXPECT_EQ(device().pool().usage().bytes_at_rest, 0U);
}

TEST_F(OnDevice, ErrorsSayWhetherTheProcessCanGoOn) {
  const auto wait = [] { device().synchronize(Stream::Default); };
  fake::controls().failures["cuStreamSynchronize"] = api::Result::InvalidValue;
  EXPECT_TRUE(fails_with(Code::Device, "cannot wait for the GPU: a fake failure (CUDA_ERROR_FAKE)", wait));
  fake::controls().failures["cuStreamSynchronize"] = api::Result::IllegalAddress;
  EXPECT_TRUE(fails_with(Code::Device, "start the program again", wait));
}

}  // namespace
}  // namespace percuda::cuda
