#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <thread>

#include "runtime/array/generate.hpp"
#include "runtime/cuda/device.hpp"
#include "runtime/cuda/memory.hpp"
#include "runtime/cuda/staging.hpp"
#include "runtime/cuda/stream.hpp"
#include "runtime/devices/buffer.hpp"
#include "tests/cuda/fixtures.hpp"

namespace percuda::cuda {

using runtime::Access;
using runtime::Array;

Bytes noise(std::size_t size) {
  const auto array = runtime::random(Storage::U8, {static_cast<std::int64_t>(size)}, size);
  const std::span<const std::byte> bytes = array->on_host(Access::Read);
  return {bytes.begin(), bytes.end()};
}

Bytes download(const Device& device, DevicePointer source, std::size_t size) {
  Bytes bytes(size);
  device.copy_to_host(bytes, source);
  return bytes;
}

bool passes_in_child(const std::function<void()>& body) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    EXPECT_NO_THROW(body());
    std::fflush(stdout);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

namespace {

api::Context current_context() {
  api::Context context{};
  check(driver().context_get(&context), "read the context");
  return context;
}

void expect_round_trip(const Device& device, const Bytes& bytes) {
  const DeviceBuffer buffer(device, bytes.size());
  device.copy_to_device(buffer.pointer(), bytes);
  EXPECT_TRUE(download(device, buffer.pointer(), bytes.size()) == bytes) << bytes.size() << " bytes";
}

TEST_F(OnDevice, DescribesItself) {
  const DeviceProperties& properties = device().properties();
  EXPECT_EQ(stage(), Stage::Started);
  EXPECT_TRUE(driver_is_installed());
  EXPECT_FALSE(properties.name.empty());
  EXPECT_GE(properties.architecture, 50);
  EXPECT_GE(properties.max_grid.y, 65535U);
  EXPECT_GE(properties.memory_bytes, device().free_bytes());
  EXPECT_TRUE(fails_with(Code::Unavailable, "there is no GPU 99", [] { Device::get(99); }));
  EXPECT_TRUE(fails_with(Code::Unavailable, "there is no GPU -1", [] { Device::get(-1); }));
}

TEST_F(OnDevice, CopiesEverySizeBothWays) {
  constexpr std::size_t staged = Staging::least_bytes;
  for (const std::size_t size :
       {std::size_t{0}, std::size_t{1}, staged - 1, staged, staged + 1, 2 * staged + 77}) {
    expect_round_trip(device(), noise(size));
  }
}

TEST_F(OnDevice, FillsAndCopiesWithinTheDevice) {
  const DeviceBuffer buffer(device(), 4);
  device().fill(buffer.pointer(), std::byte{1}, 4);
  device().fill(buffer.pointer(), std::byte{2}, 1);
  device().copy_on_device(buffer.pointer() + 2, buffer.pointer(), 1);
  EXPECT_TRUE(device().is_idle(Stream::Default));
  EXPECT_EQ(download(device(), buffer.pointer(), 4),
            (Bytes{std::byte{2}, std::byte{1}, std::byte{2}, std::byte{1}}));
}

TEST_F(OnDevice, WorksOnAfterRunningOutOfMemory) {
  const std::size_t total = device().properties().memory_bytes;
  const DeviceBuffer something(device(), 1);
  for (const std::size_t size : {total, total + 1, SIZE_MAX}) {
    EXPECT_TRUE(
        fails_with(Code::Memory, "out of GPU memory", [&] { const DeviceBuffer buffer(device(), size); }));
  }
  expect_round_trip(device(), noise(100));
}

TEST_F(OnDevice, ServesManyThreadsAndLosesNoMemory) {
  const std::size_t in_use = device().pool().usage().bytes_in_use;
  std::vector<std::jthread> threads(4);
  for (std::size_t index = 0; index < threads.size(); ++index) {
    threads[index] = std::jthread([index] {
      expect_round_trip(device(), noise(Staging::least_bytes + index));
      for (std::size_t size = 1; size < 100; ++size) expect_round_trip(device(), noise(100 * index + size));
    });
  }
  threads.clear();
  EXPECT_EQ(device().pool().usage().bytes_in_use, in_use);
}

TEST_F(OnDevice, PutsTheCallersContextBack) {
  const Device& last = Device::get(device_count() - 1);
  const ContextScope callers(last);
  const api::Context before = current_context();
  expect_round_trip(device(), noise(8));
  EXPECT_EQ(current_context(), before);
}

TEST_F(OnDevice, AnArrayFollowsWritesOnEitherSide) {
  Array array(Storage::U8, {4});
  EXPECT_EQ(download(device(), array.on_device(device(), Access::Read), 4), Bytes(4));
  array.on_host(Access::Write)[3] = std::byte{7};
  EXPECT_EQ(array.resident_device(), nullptr);
  device().fill(array.on_device(device(), Access::Write), std::byte{5}, 1);
  EXPECT_EQ(array.resident_device(), &device());
  const Bytes expected{std::byte{5}, {}, {}, std::byte{7}};
  EXPECT_TRUE(std::ranges::equal(array.copy()->on_host(Access::Read), expected));
  EXPECT_TRUE(std::ranges::equal(array.on_host(Access::Read), expected));
}

TEST_F(OnDevice, AnArrayBorrowsDeviceMemory) {
  const DeviceBuffer memory(device(), 4);
  Array array(Storage::U8, {4}, runtime::DeviceLoan{.device = device(), .elements = memory.pointer()});
  const Array tail(Storage::U8, {1},
                   runtime::DeviceLoan{.device = device(), .elements = memory.pointer() + 3});
  EXPECT_EQ(array.on_device(device(), Access::Read), memory.pointer());
  EXPECT_TRUE(array.overlaps(tail));

  std::ranges::fill(array.on_host(Access::Write), std::byte{9});
  array.bring_home();
  EXPECT_EQ(download(device(), memory.pointer(), 4), Bytes(4, std::byte{9}));
  device().fill(memory.pointer(), std::byte{3}, 4);
  EXPECT_EQ(array.on_host(Access::Read)[0], std::byte{3});
}

TEST_F(OnDevice, HostMemoryIsNotTakenForDeviceMemory) {
  const Bytes bytes(4);
  const DevicePointer pointer{reinterpret_cast<std::uintptr_t>(bytes.data())};
  EXPECT_TRUE(fails_with(Code::Argument, "not memory of GPU 0", [&] {
    const Array array(Storage::U8, {4}, runtime::DeviceLoan{.device = device(), .elements = pointer});
  }));
}

TEST_F(OnDevice, AForkedChildKeepsWhatIsOnTheHostAndIsToldAboutTheRest) {
  Device& gpu = device();
  auto on_both = runtime::iota(Storage::U8, {4});
  on_both->on_device(gpu, Access::Read);
  auto on_gpu = runtime::iota(Storage::U8, {4});
  on_gpu->on_device(gpu, Access::Write);
  auto mapped = std::make_unique<MappedBuffer>(gpu, 8);
  auto event = std::make_unique<Event>(gpu);

  EXPECT_TRUE(passes_in_child([&] {
    EXPECT_EQ(stage(), Stage::Forked);
    EXPECT_EQ(on_both->resident_device(), nullptr);
    EXPECT_EQ(on_both->copy()->on_host(Access::Read)[3], std::byte{3});
    const std::vector<std::function<void()>> uses{
        [] { Device::get(0); }, [&] { const DeviceBuffer buffer(gpu, 1); }, [&] { mapped->host(); },
        [&] { on_both->on_device(gpu, Access::Read); }, [&] { on_gpu->on_host(Access::Read); }};
    for (const auto& use : uses) EXPECT_TRUE(fails_with(Code::Fork, "after fork", use));
    on_both.reset();
    on_gpu.reset();
    mapped.reset();
    event.reset();
  }));
  EXPECT_EQ(on_gpu->on_host(Access::Read)[3], std::byte{3});
}

}  // namespace
}  // namespace percuda::cuda
