// CUDA starts once in a process, so each of these tests runs in a new one.

#include <dlfcn.h>

#include "runtime/array/generate.hpp"
#include "runtime/cuda/compile.hpp"
#include "tests/common/new_process.hpp"
#include "tests/common/nvrtc.hpp"
#include "tests/cuda/fake_fixtures.hpp"

namespace percuda::cuda {
namespace {

void in_new_process(const std::function<void()>& body) {
  const tests::ScopedVariable fake_driver("PERCUDA_CUDA_DRIVER", fake_driver_file);
  tests::in_new_process(body);
}

void open_first_device() { Device::get(0); }

TEST(Start, WithoutADriverSaysHowToGetOne) {
  in_new_process([] {
    const tests::ScopedVariable missing("PERCUDA_CUDA_DRIVER", "/nowhere/libcuda.so.1");
    EXPECT_FALSE(driver_is_installed());
    EXPECT_TRUE(
        fails_with(Code::Unavailable, "the NVIDIA driver was not found (/nowhere/", open_first_device));
    EXPECT_TRUE(fails_with(Code::Unavailable, "install a driver for CUDA 12 or later", open_first_device));
  });
}

TEST(Start, RefusesALibraryThatIsNoDriver) {
  in_new_process([] {
    const tests::ScopedVariable wrong("PERCUDA_CUDA_DRIVER", "libm.so.6");
    EXPECT_TRUE(fails_with(Code::Unavailable, "cuInit", open_first_device));
  });
}

TEST(Start, NamesAnOldDriverOrAMissingGpu) {
  in_new_process([] {
    fake::controls().version = 11080;
    EXPECT_TRUE(fails_with(Code::Unavailable, "too old: it is for CUDA 11.8", open_first_device));
    fake::controls() = {.failures = {{"cuInit", api::Result::NoDevice}}};
    EXPECT_TRUE(fails_with(Code::Unavailable, "no GPU was found", open_first_device));
    fake::controls().failures["cuInit"] = api::Result::StubLibrary;
    EXPECT_TRUE(fails_with(Code::Unavailable, "is the toolkit's stub", open_first_device));
    EXPECT_EQ(stage(), Stage::NotStarted);
  });
}

TEST(Start, WaitsForTheFirstUseSoAnEarlierChildHasTheGpu) {
  in_new_process([] {
    EXPECT_TRUE(driver_is_installed());
    runtime::iota(Storage::F32, {4})->copy();
    EXPECT_EQ(stage(), Stage::NotStarted);
    EXPECT_EQ(calls_to("cuInit"), 0);
    EXPECT_TRUE(passes_in_child(open_first_device));
  });
}

TEST(Start, DescribingADeviceMakesNoContext) {
  in_new_process([] {
    EXPECT_EQ(describe_device(0).name, "Fake GPU");
    EXPECT_EQ(calls_to("cuDevicePrimaryCtxRetain"), 0);
  });
}

TEST(Start, AKernelInTheCacheNeverLoadsNvrtc) {
  if (const auto reason = tests::why_no_nvrtc()) GTEST_SKIP() << *reason;
  in_new_process([] {
    const tests::ScratchFolder folder;
    const tests::ScopedVariable cache("PERCUDA_CACHE", folder.path());
    const auto build_loads_nvrtc = [] {
      build_module(Device::get(0), "__global__ void kernel() {}", false);
      return dlopen("libnvrtc.so.13", RTLD_LAZY | RTLD_NOLOAD) ||
             dlopen("libnvrtc.so.12", RTLD_LAZY | RTLD_NOLOAD);
    };
    EXPECT_TRUE(passes_in_child([&] { EXPECT_TRUE(build_loads_nvrtc()); }));
    EXPECT_FALSE(build_loads_nvrtc());
  });
}

}  // namespace
}  // namespace percuda::cuda
