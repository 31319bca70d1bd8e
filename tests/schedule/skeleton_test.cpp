// Each test breaks a real skeleton in one way.

#include <gmock/gmock.h>

#include <algorithm>

#include "src/ir/make.hpp"
#include "src/schedule/lay_out.hpp"
#include "tests/schedule/each_schedule.hpp"

namespace percuda::schedule::skeleton {
namespace {

using testing::HasSubstr;

template <class Node>
Steps::iterator first(Steps& steps) {
  return std::ranges::find_if(steps,
                              [](const Step& step) { return std::holds_alternative<Node>(step.node); });
}

class SkeletonVerifier : public testing::TestWithParam<Schedule> {
 protected:
  Steps& steps() { return skeleton_.steps; }
  While& loop() { return std::get<While>(first<While>(steps())->node); }
  std::string complaint() const {
    return tests::error_of([&] { verify(skeleton_); });
  }

  ExprPtr is_first_thread() {
    const ExprPtr thread = ir::read(skeleton_.kernel, std::get<ThreadNumber>(steps().front().node).variable);
    return ir::apply(ir::Op::Equal, {thread, ir::integer(ir::Primitive::I32, 0)});
  }

 private:
  tests::Trial trial_{tests::kernel_file("size => 'out'", "$in, $out",
                                         "my $s = 1; $s += $in->[$_] / 3 for 0 .. $#$in; $out->[$x] = $s;"),
                      "in:d=zeros:5000 out:d=zeros:64"};
  Skeleton skeleton_ = lay_out(apply(GetParam(), trial_.optimised(), trial_.shape()).value());
};

TEST_P(SkeletonVerifier, MissesTheBarrierBeforeTheLoop) {
  steps().erase(first<Barrier>(steps()));
  EXPECT_THAT(complaint(), HasSubstr("a barrier is missing"));
}

TEST_P(SkeletonVerifier, MissesTheBarrierBetweenRounds) {
  loop().body.erase(first<Barrier>(loop().body));
  EXPECT_THAT(complaint(), HasSubstr("a barrier is missing"));
}

TEST_P(SkeletonVerifier, WantsAllThreadsAtABarrier) {
  *first<Barrier>(loop().body) = {Branch{is_first_thread(), {{Barrier{}}}}};
  EXPECT_THAT(complaint(), HasSubstr("only some threads come to a barrier"));
}

TEST_P(SkeletonVerifier, WantsAllThreadsToMakeTheSameRounds) {
  loop().condition = is_first_thread();
  EXPECT_THAT(complaint(), HasSubstr("threads differ about the rounds"));
}

TEST_P(SkeletonVerifier, LetsNoThreadEndEarly) {
  loop().body.push_back({Branch{is_first_thread(), {{EndThread{}}}}});
  EXPECT_THAT(complaint(), HasSubstr("a thread may end before a barrier"));
}

TEST_P(SkeletonVerifier, KnowsScopes) {
  steps().erase(first<ThreadNumber>(steps()));
  EXPECT_THAT(complaint(), HasSubstr("a variable is not in scope"));
}

TEST_P(SkeletonVerifier, KnowsTypes) {
  loop().condition = ir::integer(ir::Primitive::I32, 1);
  EXPECT_THAT(complaint(), HasSubstr("a statement is ill formed"));
}

INSTANTIATE_TEST_SUITE_P(
    Kinds, SkeletonVerifier,
    testing::Values(Schedule{.kind = Schedule::Kind::Tiles, .across = 32, .depth = 32},
                    Schedule{.kind = Schedule::Kind::Walks, .across = 4, .down = 16, .depth = 32}),
    [](const auto& each) { return each.param.kind == Schedule::Kind::Tiles ? "tiles" : "walks"; });

}  // namespace
}  // namespace percuda::schedule::skeleton
