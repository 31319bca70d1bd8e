// Arrays move only when they must.

#include <thread>

#include "runtime/array/generate.hpp"
#include "runtime/cuda/device.hpp"
#include "runtime/cuda/memory.hpp"
#include "tests/cuda/fake_fixtures.hpp"

namespace percuda::cuda {
namespace {

using runtime::Access;
using runtime::Array;

class Residency : public OnDevice {
 protected:
  runtime::ArrayPtr counted = runtime::iota(Storage::U8, {4});
};

TEST_F(Residency, ZerosAreMadeWhereTheyAreNeeded) {
  Array zeros(Storage::U8, {4});
  EXPECT_EQ(allocations(), 0);
  zeros.on_host(Access::Read);
  const DevicePointer pointer = zeros.on_device(device(), Access::Write);
  EXPECT_EQ(uploads(), 0);
  EXPECT_EQ(download(device(), pointer, 4), Bytes(4));
}

TEST_F(Residency, ReadsOnBothSidesMoveItOnce) {
  for (int round = 0; round < 3; ++round) {
    counted->on_device(device(), Access::Read);
    counted->on_host(Access::Read);
  }
  EXPECT_EQ(uploads(), 1);
  EXPECT_EQ(downloads(), 0);
}

TEST_F(Residency, AValidCopyCostsNoCallToTheDriver) {
  const DevicePointer pointer = counted->on_device(device(), Access::Write);
  fake::controls().calls.clear();
  EXPECT_EQ(counted->on_device(Device::get(0), Access::Write), pointer);
  EXPECT_TRUE(fake::controls().calls.empty());
}

TEST_F(Residency, OverwritingMovesNothing) {
  counted->on_device(device(), Access::Overwrite);
  counted->on_host(Access::Overwrite);
  EXPECT_EQ(uploads() + downloads(), 0);
  EXPECT_EQ(counted->resident_device(), nullptr);
}

TEST_F(Residency, ACopyStaysOnTheDevice) {
  counted->on_device(device(), Access::Write);
  EXPECT_EQ(counted->copy()->resident_device(), &device());
  EXPECT_EQ(downloads(), 0);
}

TEST_F(Residency, ItMovesBetweenDevices) {
  Device& second = Device::get(1);
  device().fill(counted->on_device(device(), Access::Write), std::byte{8}, 4);
  EXPECT_EQ(download(second, counted->on_device(second, Access::Write), 4), Bytes(4, std::byte{8}));
  EXPECT_EQ(counted->resident_device(), &second);
}

TEST_F(Residency, BorrowedHostMemoryGetsResultsAndGivesChanges) {
  Bytes memory(4);
  Array array(Storage::U8, {4}, runtime::HostLoan{.elements = memory.data()});
  device().fill(array.on_device(device(), Access::Write), std::byte{6}, 4);
  array.bring_home();
  EXPECT_EQ(memory, Bytes(4, std::byte{6}));
  memory[0] = std::byte{1};
  EXPECT_EQ(download(device(), array.on_device(device(), Access::Read), 4), memory);
}

TEST_F(Residency, AFailedMoveLosesNothing) {
  for (const char* function : {"cuMemAlloc_v2", "cuMemcpyHtoDAsync_v2"}) {
    fake::controls().failures = {{function, api::Result::OutOfMemory}};
    EXPECT_TRUE(
        fails_with(Code::Memory, "out of GPU memory", [&] { counted->on_device(device(), Access::Write); }));
    EXPECT_EQ(counted->resident_device(), nullptr);
  }
  fake::controls().failures.clear();
  EXPECT_EQ(download(device(), counted->on_device(device(), Access::Read), 4)[3], std::byte{3});
  counted.reset();
  EXPECT_EQ(device().pool().usage().bytes_in_use, 0U);
}

TEST_F(Residency, ThreadsThatReadShareOneUpload) {
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] { counted->on_device(device(), Access::Read); });
  }
  threads.clear();
  EXPECT_EQ(uploads(), 1);
}

}  // namespace
}  // namespace percuda::cuda
