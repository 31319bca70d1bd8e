#include <gmock/gmock.h>

#include "runtime/jit/jit.hpp"
#include "runtime/runner/runner.hpp"
#include "src/support/text.hpp"
#include "tests/common/environment.hpp"
#include "tests/compiler/trial.hpp"

namespace percuda::tests {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string details_of(const std::string& text, std::string_view words) {
  std::vector<std::string> details;
  for (const ExplainedLoop& loop : runtime::Runner("k.pl", text, "", {}).explain(arguments_from(words)).loops)
    details.insert(details.end(), loop.details.begin(), loop.details.end());
  return joined(details, " | ");
}

std::string details_of_body(const std::string& body) {
  return details_of("use v5.36; sub k :Kernel ($m, $v, $n) {\n" + body + "\nreturn }",
                    "m:d=iota:9x9 v:d=iota:9 n=8");
}

struct NestCase {
  std::string file;
  std::string_view technique;
  int offloads;  // With those that fill its arrays. A nest that bailed out would take one for each inner
                 // loop.
};

void PrintTo(const NestCase& nest, std::ostream* out) { *out << nest.file; }

class NestFiles : public testing::TestWithParam<NestCase> {};

// The kernel files show that the answers are right; this shows that they are the reordered nest's answers.
TEST_P(NestFiles, RunAsOneOffload) {
  const auto& [file, technique, offloads] = GetParam();
  const KernelFile kernel("kernels/nests/" + file + ".pl");
  EXPECT_THAT(details_of(kernel.text, kernel.calls.front()), HasSubstr(technique));
  if (jit::why_unavailable()) GTEST_SKIP() << "there is no cpu engine";
  const ScopedVariable eager("PERCUDA_ALWAYS_PARALLEL", "1");
  std::vector<runtime::Argument> arguments = arguments_from(kernel.calls.front());
  EXPECT_EQ(
      runtime::Runner(file, kernel.text, "", {}).run(arguments, {}, {.engine = Engine::Cpu}).parallel_loops,
      offloads);
}

INSTANTIATE_TEST_SUITE_P(
    Nests, NestFiles,
    testing::Values(NestCase{"product", "reordered", 1}, NestCase{"factors", "in blocks", 2},
                    NestCase{"elimination", "in blocks", 2}, NestCase{"band", "in blocks", 2},
                    NestCase{"substitution", "in blocks", 2}, NestCase{"table", "wavefront", 4},
                    NestCase{"sweeps", "wavefront", 2}, NestCase{"stencil", "bands of rows", 1},
                    NestCase{"paths", "do not change", 2}, NestCase{"scratch", "scratch array", 1},
                    NestCase{"in_place", "from a copy", 1}, NestCase{"orthogonal", "each column", 2},
                    NestCase{"fields", "bands of rows", 1}, NestCase{"diagonal", "in blocks", 2}),
    [](const auto& instance) { return instance.param.file; });

TEST(Nests, StayAsTheyAreWithNothingToGain) {
  for (const std::string body : {
           // One chain runs through all of it.
           "my $x = 1; for my $i (0 .. $n) { $m->[$i][$_] = $x = $x / 2 + $m->[$i][$_] for 0 .. $n }",
           // Each sum starts with the newest unknown.
           "for my $i (reverse 0 .. $n) { $v->[$i] -= $m->[$i][$_] * $v->[$_] for $i + 1 .. $n }",
           // The outer loop is a grid already.
           "for my $i (0 .. $n) { $v->[$i] += $m->[$i][$_] for 0 .. $n }",
           // The data decides a limit.
           "for my $i (1 .. $n) { $m->[$i][$_] = $m->[$i - 1][$_] + $m->[$i][$_ - 1] for 1 .. $v->[$i] }",
           // A subscript counts from the end.
           "for my $i (0 .. $n) { $m->[$i][$_] = $m->[$i - 1][$_] + $m->[$i][$_ - 1] for 0 .. $n }",
       })
    EXPECT_THAT(details_of_body(body), Not(HasSubstr("reordered"))) << body;
}

TEST(Nests, TakeHolesInPerlArraysForZerosWithoutBailingOut) {
  if (jit::why_unavailable()) GTEST_SKIP() << "there is no cpu engine";
  const ScopedVariable eager("PERCUDA_ALWAYS_PARALLEL", "1");
  const KernelFile kernel("kernels/nests/holes.pl");
  for (const std::string& words : kernel.calls) {
    std::vector<runtime::Argument> arguments = arguments_from(words);
    EXPECT_EQ(runtime::Runner("k.pl", kernel.text, "", {})
                  .run(arguments, {}, {.engine = Engine::Cpu})
                  .parallel_loops,
              3)
        << words;
  }
}

TEST(Nests, StaySerialIfTheirStepsAreTooShort) {
  if (jit::why_unavailable()) GTEST_SKIP() << "there is no cpu engine";
  const std::string text = R"(use v5.36; sub k :Kernel ($m, $steps) {
    for (1 .. $steps) {
      for my $i (1 .. $#$m - 1) { $m->[$i][$_] = ($m->[$i - 1][$_] + $m->[$i][$_ - 1] + $m->[$i + 1][$_]) / 3 for 1 .. $#$m }
    }
    return })";
  std::vector<runtime::Argument> arguments = arguments_from("m:d=iota:5x5 steps=300000");
  EXPECT_EQ(runtime::Runner("k.pl", text, "", {}).run(arguments, {}, {.engine = Engine::Cpu}).parallel_loops,
            0);
}

TEST(Nests, AreNotPlannedForLittleWork) {
  if (jit::why_unavailable()) GTEST_SKIP() << "there is no cpu engine";
  const KernelFile kernel("kernels/nests/product.pl");
  const auto offloads_for = [&](std::string_view words) {
    std::vector<runtime::Argument> arguments = arguments_from(words);
    return runtime::Runner("k.pl", kernel.text, "", {})
        .run(arguments, {}, {.engine = Engine::Cpu})
        .parallel_loops;
  };
  EXPECT_EQ(offloads_for(kernel.calls.front()), 0);
  EXPECT_EQ(offloads_for("beta=2 p:d=iota:500x500 q:d=iota:500x500 out:d=zeros:500x500"), 1);
}

}  // namespace
}  // namespace percuda::tests
