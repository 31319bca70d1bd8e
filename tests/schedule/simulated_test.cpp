#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "runtime/jit/jit.hpp"
#include "tests/schedule/each_schedule.hpp"
#include "tests/schedule/simulator.hpp"

namespace percuda::tests {
namespace {

using Kind = schedule::Schedule::Kind;

class Simulated : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "AddressSanitizer cannot follow the simulator from stack to stack";
#endif
    if (const std::optional<Diagnostic> reason = jit::why_unavailable()) GTEST_SKIP() << reason->message;
  }
};

// One schedule with several columns for a thread, and one without. A GPU tries them all.
TEST_P(Simulated, SchedulesChangeNoResultAndNoError) {
  const KernelFile file("kernels/tiled/" + GetParam() + ".pl");
  const Kind wanted = GetParam().find("tiles") == std::string::npos ? Kind::Patches : Kind::Tiles;
  for (const std::string& words : file.calls) {
    SCOPED_TRACE(words);
    const Trial trial(file.text, words);
    std::set<bool> tried;
    for (const schedule::Scheduled& scheduled : schedules_for(trial)) {
      if (scheduled.schedule.kind != wanted || !tried.insert(scheduled.schedule.columns > 1).second) {
        continue;
      }
      expect_as_interpreted(trial, scheduled,
                            [](const auto& each, const auto& call) { simulate(each, call); });
    }
    EXPECT_FALSE(tried.empty()) << "the schedule did not apply";
  }
}

INSTANTIATE_TEST_SUITE_P(Tiled, Simulated, testing::ValuesIn(tiled_kernels()),
                         [](const auto& each) { return each.param; });

TEST_F(Simulated, ATileStopsAsOneWhenItIsTold) {
  const Trial trial(kernel_file("size => 'out'", "$in, $out",
                                "my $s = 1; $s += $in->[$_] for 0 .. $#$in; $out->[$x] = $s;"),
                    "in:f=zeros:5000 out:f=zeros:2");
  const std::vector<schedule::Scheduled> all = schedules_for(trial);
  const auto tiled = std::ranges::find(all, Kind::Tiles, [](const auto& each) { return each.schedule.kind; });
  ASSERT_NE(tiled, all.end());
  EXPECT_EQ(trial.outcome(trial.typed()), "out=[1,1] ");
  EXPECT_EQ(trial.outcome(trial.typed(), [&](const runtime::Call& call) { simulate(*tiled, call, true); }),
            "out=[0,0] ");
}

}  // namespace
}  // namespace percuda::tests
