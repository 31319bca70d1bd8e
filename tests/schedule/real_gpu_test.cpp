#include <gmock/gmock.h>

#include "runtime/engine/native.hpp"
#include "runtime/gpu/fault_channel.hpp"
#include "runtime/gpu/scheduled_kernel.hpp"
#include "runtime/runner/engine_choice.hpp"
#include "runtime/runner/runner.hpp"
#include "tests/common/environment.hpp"
#include "tests/common/gpu_engine.hpp"
#include "tests/schedule/each_schedule.hpp"

namespace percuda::tests {
namespace {

void launch_on_gpu(const schedule::Scheduled& scheduled, const runtime::Call& call) {
  devices::Device& device = *runtime::named_device(gpu_engine(), 0);
  gpu::Modules modules;
  gpu::FaultChannel channel(device);
  const gpu::ScheduledKernel kernel(device, scheduled, false, modules);
  std::vector<std::uint64_t> arrays;
  arrays.reserve(call.arrays.size());
  for (const runtime::ArrayPtr& array : call.arrays) {
    arrays.push_back(array ? static_cast<std::uint64_t>(array->on_device(device, runtime::Access::Write))
                           : 0);
  }
  kernel.launch(call, arrays, channel, devices::Stream::Default, [] {});
  device.synchronize(devices::Stream::Default);
  if (const std::optional<pc::Fault> fault = channel.take_fault())
    throw Error(runtime::describe_fault(kernel.emitted(), *fault, call));
}

class OnGpu : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (const std::optional<Diagnostic> reason = runtime::why_unavailable(gpu_engine())) {
      skip_for_want_of_gpu(reason->message);
    }
  }
};

TEST_P(OnGpu, SchedulesChangeNoResultAndNoError) {
  const KernelFile file("kernels/tiled/" + GetParam() + ".pl");
  for (const std::string& words : file.calls) {
    SCOPED_TRACE(words);
    const Trial trial(file.text, words);
    for (const schedule::Scheduled& scheduled : schedules_for(trial))
      expect_as_interpreted(trial, scheduled, launch_on_gpu);
  }
}

INSTANTIATE_TEST_SUITE_P(Tiled, OnGpu, testing::ValuesIn(tiled_kernels()),
                         [](const auto& each) { return each.param; });

TEST_F(OnGpu, TuningRunsTheKernelOnceAndLaterRunnersKeepTheWinner) {
  const std::string text = kernel_file("size => 'v'", "$v", "$v->[$x] += 1;");
  const auto run = [&](bool tune) {
    runtime::Runner runner("k.pl", text, "", {.engine = gpu_engine(), .tune = tune});
    std::vector<runtime::Argument> arguments = arguments_from("v:f=iota:5");
    const runtime::CallReport report = runner.run(arguments, {}, {.timed = true});
    EXPECT_EQ(text_of(arguments[0]), "[1,2,3,4,5]");
    return report.grids.at(0);
  };
  const gpu::Performance tuned = run(true);
  ASSERT_GT(tuned.searched.size(), 1);
  EXPECT_EQ(tuned.schedule, tuned.searched.front().description);
  EXPECT_EQ(tuned.bytes, 40);
  const gpu::Performance later = run(false);
  EXPECT_EQ(later.schedule, tuned.schedule);
  EXPECT_EQ(later.searched.at(0).seconds, tuned.searched.front().seconds);
}

TEST_F(OnGpu, ATimeoutStopsTilesAndWalks) {
  runtime::Runner runner("k.pl",
                         kernel_file("size => 'out'", "$in, $out",
                                     "my $s = 0; $s += sin($x + $in->[$_]) for 0 .. $#$in; $out->[$x] = $s;"),
                         "", {.engine = gpu_engine(), .timeout_seconds = 0.05});
  for (const std::string cells : {"100000", "100"}) {
    std::vector<runtime::Argument> arguments = arguments_from("in:f=zeros:200000000 out:f=zeros:" + cells);
    EXPECT_THAT(error_of([&] { runner.run(arguments); }), testing::HasSubstr("interrupted"));
  }
}

}  // namespace
}  // namespace percuda::tests
