#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>

#include "src/emit/cuda.hpp"
#include "src/emit/identifiers.hpp"
#include "tests/common/environment.hpp"
#include "tests/compiler/trial.hpp"

namespace percuda::tests {
namespace {

using testing::HasSubstr;

// Names that mean something to C++, CUDA or the emitter, and comments that would end or go on.
constexpr std::string_view hostile_body =
    R"(my ($int, $threadIdx, $NULL, $pc, $fault, $cell, $__device__, $x_first) = map { $n + $_ } 1 .. 8; # */ \
my ($sqrt, $M_PI, $out_data, $t, $done, $assert, $linux) = map { sqrt $n + $_ } 1 .. 7; # ??/
my @class = ($int, $threadIdx); # "); #error é
my @float = (0.5, 1.5);
OUTER: for my $for (0 .. $n) { for my $if (0 .. $for) { next OUTER if $if > $NULL; $class[$if % 2] += $pc } }
die "*/ \" %s \\ $fault\n" if $cell > 99;
$out->[$x % 2] += $class[0] * $float[$x % 2] + $__device__ + $x_first + $sqrt + $M_PI + $out_data + $t + $done;
$new->[$x + 1] = $assert * $linux;)";

Trial hostile_trial() {
  return {kernel_file("size => 'out'", "$n, $out, $new", hostile_body), "n=1 out:f=zeros:2 new:f16=zeros:3"};
}

TEST(Emit, GivesEachNameASpellingThatIsFree) {
  emit::Identifiers names;
  for (const auto& [wanted, given] :
       std::initializer_list<std::pair<std::string_view, std::string_view>>{{"sum", "sum"},
                                                                            {"sum", "sum2"},
                                                                            {"sum2", "sum22"},
                                                                            {"int", "int_"},
                                                                            {"threadIdx", "threadIdx_"},
                                                                            {"NULL", "NULL_"},
                                                                            {"M_PI", "M_PI_"},
                                                                            {"M_PI", "M_PI2_"},
                                                                            {"dim", "dim"},
                                                                            {"dim", "dim2"},
                                                                            {"dim", "dim3_"},
                                                                            {"int8_t", "int8_t_"},
                                                                            {"__device__", "device_"},
                                                                            {"@Some::table", "Some_table"},
                                                                            {"", "t"}}) {
    EXPECT_EQ(names.claim(wanted), given);
  }
}

TEST(Emit, KeepsPerlTextInsideComments) {
  const std::string text = emit::list_cuda(hostile_trial().plan());
  EXPECT_THAT(text, HasSubstr("# */ \\ .\n"));
  EXPECT_THAT(text, HasSubstr("# ?\?/ .\n"));
  EXPECT_THAT(text, HasSubstr("// 5: my @class = ($int, $threadIdx); # \"); #error\n"));
  EXPECT_EQ(emit::as_comment("one\rtwo\nthree"), "one two three");
  EXPECT_EQ(emit::as_string_literal("\"?\?/\\\n1\xff%s"), R"("\"?\?/\\\0121\377%s")");
}

TEST(Emit, ForbidsFusingInTheTextItself) {
  const auto text_for = [](bool fast) {
    const Trial trial(kernel_file("size => 'out'", "$n, $out", "$out->[$x] += $n * $n;"), "n=0.1 out:d=[1]",
                      {.fast = fast});
    return emit::emit_cuda({.kernel = trial.optimised()}, false).text;
  };
  EXPECT_THAT(text_for(false), HasSubstr("pc::mul(n, n)"));
  EXPECT_THAT(text_for(true), HasSubstr(" n * n"));
}

TEST(Emit, BuildsWithNvccAsItStands) {
  if (std::string_view(PERCUDA_NVCC).empty()) {
    GTEST_SKIP() << "nvcc was not found when the build was configured";
  }
  const ScratchFolder folder;
  std::ofstream(folder.path() + "/k.cu") << emit::list_cuda(hostile_trial().plan());
  const std::string command =
      fmt::format("'{0}' -Werror all-warnings -c '{1}/k.cu' -o '{1}/k.o'", PERCUDA_NVCC, folder.path());
  EXPECT_EQ(std::system(command.c_str()), 0);
}

}  // namespace
}  // namespace percuda::tests
