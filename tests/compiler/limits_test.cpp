// The limits of docs/errors.md that lowering keeps, and sources that once took quadratic time below them.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <string>

#include "runtime/engine/deep_stack.hpp"
#include "runtime/runner/runner.hpp"
#include "tests/compiler/trial.hpp"

namespace percuda::tests {
namespace {

// A line for each number from 1, which is {0} in the pattern. {1} is the number before it.
std::string lines_like(std::string_view pattern, int count) {
  std::string text;
  for (int number = 1; number <= count; ++number)
    text += fmt::format(fmt::runtime(pattern), number, number - 1) + '\n';
  return text;
}

// What the kernel returns for 1, or else the error and how many notes it has. The helpers start on line 3.
std::string plain_result(const std::string& helpers, const std::string& body) {
  try {
    runtime::Runner runner(
        "k.pl",
        fmt::format("use v5.36;\nsub f0 ($p) {{ $p + 1 }}\n{}sub k :Kernel ($n) {{ {} }}", helpers, body), "",
        {});
    std::vector<runtime::Argument> arguments = arguments_from("n=1");
    return text_of(runner.run(arguments, {}, {.engine = Engine::Interp}).returned.at(0));
  } catch (const Error& error) {
    const Diagnostic& refusal = error.diagnostic();
    return fmt::format("{}:{}: {} ({} notes)", refusal.location->line, refusal.location->column,
                       refusal.message, refusal.notes.size());
  }
}

TEST(Limits, HelpersNestOnlySoDeep) {
  const std::string helpers = lines_like("sub f{0} ($p) {{ f{1}($p) }}", 70);
  EXPECT_EQ(plain_result(helpers, "f63($n)"), "2");
  EXPECT_EQ(plain_result(helpers, "f64($n)"), "3:15: not supported: calls over 64 deep (0 notes)");
}

TEST(Limits, DepthCountsThroughHelpersAndConstants) {
  const std::string too_deep =
      "not supported: code that is over 1000 levels deep once its helpers and constants are inlined (0 "
      "notes)";
  std::string terms;
  for (int term = 0; term < 400; ++term) terms += " + 1";
  const std::string helpers = lines_like("sub f{0} ($p) {{ f{1}($p)" + terms + " }}", 3);
  EXPECT_EQ(plain_result(helpers, "f2($n)"), "802");
  EXPECT_EQ(plain_result(helpers, "f3($n)"), "3:15: " + too_deep);
  // Under the sanitizers, so many frames do not fit a thread's own stack.
  runtime::on_deep_stack([&](std::uintptr_t /*limit*/) {
    EXPECT_THAT(
        plain_result("use constant C0 => 0;\n" + lines_like("use constant C{0} => C{1};", 1000), "C1000"),
        testing::EndsWith(too_deep));
  });
}

TEST(Limits, InliningThatDoublesIsRefusedOnce) {
  EXPECT_EQ(plain_result(lines_like("sub f{0} ($p) {{ f{1}(f{1}($p)) }}", 40), "f40($n)"),
            "2:9: not supported: a kernel of over 50000 statements once its helpers are inlined (0 notes)");
}

TEST(Limits, EachRecursiveSubHasItsOwnShareOfBodies) {
  const std::string helpers = lines_like("sub r{0} ($p) {{ $p ? r{0}($p - 1) + 1 : 0 }}", 70);
  EXPECT_EQ(plain_result(helpers, lines_like("r{0}($n) +", 70) + "0"), "70");
}

TEST(Limits, ManyListsOfUnknownLengthAreLearntTogether) {
  const std::string helpers = lines_like("sub g{0} ($p) {{ return ({0}) x $p }}", 30);
  EXPECT_EQ(plain_result(helpers, lines_like("my @w{0} = g{0}(1 + !!$n); $n += $w{0}[1];", 30) + "$n"),
            "466");
}

TEST(Limits, OnlyTheFirstLoopsOfALargeKernelAreLeftToUnroll) {
  const auto cuda_with = [](int loops) {
    const std::string body = lines_like("$out->[$x] += $v->[$_] * {0} for keys @$v;", loops);
    return runtime::Runner("k.pl", kernel_file("size => 'out'", "$v, $out", body), "", {})
        .list_for_types(runtime::Listing::Cuda, {});
  };
  const auto holds_loop_back = testing::ContainsRegex("#pragma unroll 1\n *for \\(int topic");
  EXPECT_THAT(cuda_with(2), testing::Not(holds_loop_back));
  EXPECT_THAT(cuda_with(50), holds_loop_back);
}

}  // namespace
}  // namespace percuda::tests
