// The library on a GPU that misbehaves. The fake driver's kernels do nothing, so a right result has come from
// the host.

#include <gmock/gmock.h>

#include <cstring>
#include <numeric>
#include <thread>

#include "tests/api/fixtures.hpp"
#include "tests/common/environment.hpp"
#include "tests/common/new_process.hpp"
#include "tests/cuda/fake_driver.hpp"

namespace percuda::tests {
namespace {

using cuda::api::DeviceAttribute;
using cuda::api::Result;
using cuda::fake::controls;
using testing::Each;

class FakeGpu : public testing::Test {
 protected:
  // The library remembers a card and its failures, so each case has a process of its own.
  static void check(const std::function<void()>& body) {
    if (!has_nvrtc()) GTEST_SKIP() << "NVRTC was not found";
    in_new_process(body);
  }

  static void expect_step_on_cpu(const CallSettings& settings = {}) {
    Ints values(1000, 1);
    EXPECT_EQ(Kernel(seeming_long, {.name = "grid"}).run(settings, values, long_count), PERCUDA_ENGINE_CPU);
    EXPECT_THAT(values, Each(2));
  }

  static void expect_named_gpu_to_fail(percuda_status status, std::string_view words) {
    const Kernel set(kernels, {.name = "set", .engine = PERCUDA_ENGINE_GPU});
    EXPECT_TRUE(fails_with(status, words, [&] { set(Ints(1), 1); }));
  }

  static Array<int> only_on_gpu(const Ints& values) {
    Array<int> array = values;
    array.device_pointer();
    return array;
  }

 private:
  static bool has_nvrtc() { return percuda_engine_check(PERCUDA_ENGINE_GPU, nullptr) == PERCUDA_OK; }

  ScopedVariable driver_{"PERCUDA_CUDA_DRIVER", "libfake_cuda_driver.so"};
  ScopedVariable engine_{"PERCUDA_ENGINE", std::nullopt};
};

TEST_F(FakeGpu, AutoLeavesACardThatIsBusyAndComesBackToIt) {
  check([] {
    controls().failures["cuDevicePrimaryCtxRetain"] = Result::OutOfMemory;
    expect_step_on_cpu();
    EXPECT_EQ(controls().calls["cuDevicePrimaryCtxRetain"], 1);
    expect_named_gpu_to_fail(PERCUDA_ERROR_MEMORY, "cannot make a CUDA context");

    controls().failures.clear();
    const Kernel step(seeming_long, {.name = "grid"});
    for (int tries = 0; step.run({}, Ints(1000), long_count) != PERCUDA_ENGINE_GPU; ++tries) {
      ASSERT_LT(tries, 1000);
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  });
}

TEST_F(FakeGpu, AutoLeavesACardThatIsTooOldOrIsNotThere) {
  check([] {
    controls().second_architecture = 61;
    expect_step_on_cpu({.device = 1});
    expect_step_on_cpu({.device = 7});
    EXPECT_EQ(controls().calls["cuDevicePrimaryCtxRetain"], 0);
    const Kernel set(kernels, {.name = "set", .engine = PERCUDA_ENGINE_GPU, .device = 1});
    EXPECT_TRUE(fails_with(PERCUDA_ERROR_UNAVAILABLE, "is an sm_61, and kernels need sm_70",
                           [&] { set(Ints(1), 1); }));
  });
}

TEST_F(FakeGpu, AutoUploadsNoneOfWhatDoesNotAllFit) {
  check([] {
    constexpr auto count = static_cast<std::int64_t>(cuda::fake::memory_bytes / sizeof(int) * 2 / 3);
    const Array<int> small = only_on_gpu({5});
    const auto first = Array<int>::zeros({count});
    auto second = Array<int>::zeros({count});
    const Kernel add("sub add :Kernel(size => [1]) ($p, $q, $r) { $r->[$x] = $p->[$x] + $q->[$x] }");
    EXPECT_EQ(add.run({}, small, first, second), PERCUDA_ENGINE_CPU);
    EXPECT_EQ(second.host()[0], 5);
    EXPECT_EQ(controls().calls["cuMemAlloc_v2"], 1);
  });
}

TEST_F(FakeGpu, AutoGoesOnAfterAFailureAtAnyStage) {
  check([] {
    for (const char* stage :
         {"cuMemHostAlloc", "cuModuleLoadData", "cuMemcpyHtoDAsync_v2", "cuLaunchKernel"}) {
      SCOPED_TRACE(stage);
      controls() = {.failures = {{stage, Result::InvalidValue}}};
      expect_step_on_cpu();
      EXPECT_GT(controls().calls[stage], 0);
    }
  });
}

TEST_F(FakeGpu, AutoFetchesDataFromACardThatRefusesTheKernel) {
  check([] {
    Array<int> values = only_on_gpu({1, 2});
    controls().failures["cuLaunchKernel"] = Result::OutOfMemory;
    EXPECT_EQ(Kernel(kernels, {.name = "add"}).run({}, values, values, values), PERCUDA_ENGINE_CPU);
    EXPECT_EQ(values.to_vector(), (Ints{2, 4}));
    EXPECT_GT(controls().calls["cuLaunchKernel"], 0);
  });
}

TEST_F(FakeGpu, AutoStartsAgainAfterAKilledKernelUnlessThatHadTheOnlyCopy) {
  check([] {
    Array<int> values = only_on_gpu({1, 2});
    controls().kernel = [](void**) { controls().failures["cuStreamSynchronize"] = Result::LaunchTimeout; };
    expect_step_on_cpu();
    EXPECT_EQ(controls().calls["cuLaunchKernel"], 1);
    controls().failures.clear();
    EXPECT_TRUE(fails_with(PERCUDA_ERROR_DEVICE, "give each cell less to do",
                           [&] { Kernel(kernels, {.name = "add"})(values, values, values); }));
  });
}

TEST_F(FakeGpu, AutoRunsAPlainKernelsLoopsScansAndSortsOnTheHostIfItMust) {
  const ScopedVariable eager("PERCUDA_ALWAYS_PARALLEL", "1");
  check([] {
    const auto run = [](const std::string& body) {
      Array<std::int64_t> values = std::vector<std::int64_t>{3, 1, 2};
      values.device_pointer();
      controls() = {.failures = {{"cuLaunchKernel", Result::OutOfMemory}}};
      EXPECT_EQ(Kernel("sub f :Kernel ($v) { " + body + " return }").run({}, values), PERCUDA_ENGINE_CPU);
      EXPECT_GT(controls().calls["cuLaunchKernel"], 0) << body;
      return values.to_vector();
    };
    EXPECT_THAT(run("$v->[$_] *= 2 for 0 .. $#$v;"), testing::ElementsAre(6, 2, 4));
    EXPECT_THAT(run("my $s = 0; for my $i (0 .. $#$v) { $s += $v->[$i]; $v->[$i] = $s }"),
                testing::ElementsAre(3, 4, 6));
    EXPECT_THAT(run("@$v = sort { $a <=> $b } @$v;"), testing::ElementsAre(1, 2, 3));
  });
}

TEST_F(FakeGpu, AWatchedCardGetsALongGridInSlices) {
  check([] {
    constexpr std::int64_t cells = 1 << 20;
    controls().attributes = {{DeviceAttribute::HasWatchdog, 1}, {DeviceAttribute::Multiprocessors, 4}};
    const Kernel step(seeming_long, {.name = "grid", .engine = PERCUDA_ENGINE_GPU});
    const std::vector<std::int64_t>& launches = controls().threads_of_launches;
    step(Ints(cells), long_count);
    EXPECT_EQ(std::reduce(launches.begin(), launches.end()), cells);
    EXPECT_LE(launches.front(), 4 * 1024);

    // A card that proves slow gets no more at a time.
    controls().threads_of_launches.clear();
    controls().kernel = [](void**) { std::this_thread::sleep_for(std::chrono::milliseconds(60)); };
    step(Ints(16 * 256), long_count);
    EXPECT_GT(launches.size(), 1U);
    EXPECT_THAT(launches, Each(launches.front()));

    controls().threads_of_launches.clear();
    Kernel(kernels, {.name = "set", .engine = PERCUDA_ENGINE_GPU})(Ints(cells), 1);
    EXPECT_EQ(launches.size(), 1U);
  });
}

TEST_F(FakeGpu, AWatchedCardGetsALongReductionInSlices) {
  check([] {
    controls().attributes = {{DeviceAttribute::HasWatchdog, 1}, {DeviceAttribute::Multiprocessors, 4}};
    const Kernel count("sub f :Kernel(size => 'n') ($n, $hits) { $hits->[0] += $x % 3 }",
                       {.engine = PERCUDA_ENGINE_GPU});
    count(1000, std::vector<std::int64_t>(1));
    EXPECT_EQ(controls().threads_of_launches.size(), 1U);
    count(std::int64_t{1} << 36, std::vector<std::int64_t>(1));
    EXPECT_GT(controls().threads_of_launches.size(), 3U);
  });
}

TEST_F(FakeGpu, AResetLosesOnlyWhatWasOnTheCardAlone) {
  check([] {
    const Kernel set(kernels, {.name = "set", .engine = PERCUDA_ENGINE_GPU});
    const Array<int> on_both = Ints{7};
    on_both.device_pointer();
    std::optional<Array<int>> lost = Ints{1};
    set(*lost, 2);

    cuda::fake::reset_devices();
    controls() = {};
    EXPECT_TRUE(fails_with(PERCUDA_ERROR_DEVICE, "the program has reset the device", [&] { lost->host(); }));
    lost.reset();
    set(Ints(1), 2);
    EXPECT_EQ(controls().calls["cuModuleLoadData"], 1);
    EXPECT_EQ(*on_both.device_pointer(), 7);
    EXPECT_EQ(controls().calls["cuMemFree_v2"], 0);
  });
}

TEST_F(FakeGpu, AStartedCallIsWaitedForOnlyWhenItsArrayIsNeededElsewhere) {
  check([] {
    const CallSettings on_stream{.stream = &controls()};
    const Kernel set(kernels, {.name = "set"});
    Array<int> values = only_on_gpu({1});
    controls() = {.work_on_users_stream = [] { ADD_FAILURE() << "the stream was waited for"; }};
    const Pending first = set.start(on_stream, values, 2);
    const Pending second = set.start(on_stream, values, 3);
    EXPECT_EQ(controls().calls["cuLaunchKernel"], 2);
    EXPECT_EQ(controls().calls["cuEventSynchronize"], 0);
    values.host();
    EXPECT_EQ(controls().calls["cuEventSynchronize"], 1);
  });
}

TEST_F(FakeGpu, BorrowedMemoryMovesOnlyAfterTheWorkOnTheStream) {
  check([] {
    const CallSettings on_stream{.engine = PERCUDA_ENGINE_INTERP, .stream = &controls()};
    Array<int> owner = only_on_gpu({0, 0, 0});
    int* const elements = owner.device_pointer();
    Tensor every_other(elements, {kDLCUDA, 0}, 2, 2);
    controls().work_on_users_stream = [&] { elements[0] = elements[2] = 8; };
    Ints out(2);
    Kernel(kernels, {.name = "divide"}).run(on_stream, every_other.view(), 2, out);
    EXPECT_THAT(out, Each(4));

    // It goes to the GPU and comes back unchanged, so a late write would be undone.
    Ints pinned(1);
    controls().work_on_users_stream = [&] { pinned[0] = 9; };
    Kernel(kernels, {.name = "set"})
        .run({.engine = PERCUDA_ENGINE_GPU, .stream = on_stream.stream}, pinned, 1);
    EXPECT_EQ(pinned[0], 9);
  });
}

}  // namespace
}  // namespace percuda::tests
