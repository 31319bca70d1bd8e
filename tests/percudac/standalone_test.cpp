// From a Perl kernel, through --standalone and nvcc, to a C program.

#include "runtime/cuda/compile.hpp"
#include "src/percudac/engines.hpp"
#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

// Its names and its message mean something to C, to C++ or to the launcher.
constexpr std::string_view smooth_kernel =
    R"(sub smooth :Kernel(size => 'out') ($dim3, $out, $stream, $int64_t) {
    my ($M_PI, $launcher) = (1, 2); { my $M_PI = $dim3->[$x][$y + $stream]; $launcher += $M_PI } # ??/
    die "100% \"odd\" \\ ??/ %s */ \x{e9}1\n\tat $launcher\n" if $launcher > 99;
    $out->[$x][$y] = ($launcher + $M_PI) / 3 * $int64_t + 0.1 * $y;
})";

constexpr std::string_view smooth_caller = R"(#include <stdio.h>
#include "k.h"
int main(void) {
  float in[2][4] = {{0, 1, 2, 3}, {4, 5, 6, 7}};
  double out[2][3];
  const char* error = smooth_launch(in[0], 2, 4, out[0], 2, 3, 1, 0.7, NULL);
  if (error) return puts(error), 0;
  for (int at = 0; at < 6; ++at) printf("%s%.17g", at == 0 ? "[[" : at == 3 ? "],[" : ",", out[at / 3][at % 3]);
  puts("]]");
  puts(smooth_launch(in[0], 2, 4, out[0], 2, 3, 2, 0.7, NULL));
  puts(smooth_launch((float*)out, 2, 4, out[0], 2, 3, 0, 0.7, NULL));
  in[1][2] = 100.5;
  puts(smooth_launch(in[0], 2, 4, out[0], 2, 3, 0, 0.7, NULL));
})";

class Standalone : public InFolder {
 protected:
  bool has_nvcc() const { return shell("nvcc --version").status == 0; }

  std::string output_of_program(const std::string& types, std::string_view caller) const {
    put("main.c", caller);
    return output_of("percudac compile k.pl --standalone -o k.cu " + types +
                     " && nvcc -std=c++17 -Werror all-warnings k.cu main.c -o program && ./program");
  }

  // The program has printed `out` as JSON, and perl must give the same numbers.
  void expect_as_perl(const std::string& printed, const std::string& arguments) const {
    put("found.json", printed.substr(0, printed.find('\n')));
    put("copy.pl", "use v5.36; use PerCUDA; sub copy :Kernel(size => [1]) ($out) { $out->[0][0] += 0 }");
    EXPECT_EQ(output_of("percudac run copy.pl out:d=found.json --engine interp"),
              output_of("percudac run k.pl --engine perl " + arguments));
  }
};

TEST_F(Standalone, BuildsWithNvccAloneAndGivesPerlsResult) {
  if (!has_nvcc()) GTEST_SKIP() << "there is no nvcc";
  put_kernel(smooth_kernel);
  const std::string printed = output_of_program("dim3:f stream:i", smooth_caller);
  if (const auto obstacle = obstacle_to(Engine::Gpu)) {
    EXPECT_THAT(printed, StartsWith("CUDA: "));
    return tests::skip_for_want_of_gpu("it has been built, but " + obstacle->message);
  }
  expect_as_perl(printed, "dim3:f=iota:2x4 out:d=zeros:2x3 1 0.7");
  EXPECT_THAT(printed,
              AllOf(testing::ContainsRegex(
                        "\nk.pl:4:[0-9]+: [^\n]*out of range[^\n]*, in the cell .\\$x = 0, \\$y = 2.\n"),
                    HasSubstr("\nalias: $dim3 and $out share memory"),
                    HasSubstr("100% \"odd\" \\ ?\?/ %s */ \xe9"
                              "1\n\tat 102.5, in the cell ($x = 1, $y = 2)\n")));
}

TEST_F(Standalone, KeepsAPathAndAMessageAsText) {
  put_kernel(smooth_kernel);
  put("a\"\n*%n\\.pl", contents("k.pl"));
  EXPECT_THAT(output_of("percudac compile a*.pl --standalone"),
              HasSubstr(R"("a\"\012*%n\\.pl:5:5: 100% \"odd\" \\ ?\?/ %s */ \3511\012\011at ")"));
}

TEST_F(Standalone, LaunchesWholeBlocks) {
  if (const auto obstacle = obstacle_to(Engine::Gpu)) return tests::skip_for_want_of_gpu(obstacle->message);
  if (!has_nvcc()) GTEST_SKIP() << "there is no nvcc";
  put_kernel(R"(use PerCUDA ':block';
sub flip :Kernel(size => 'out', block => [2, 4]) ($in, $out) {
    my @tile :Shared(2, 4);
    $tile[thread_index(0)][thread_index(1)] = 1 / $in->[$x][$y];
    sync_threads();
    $out->[$x][$y] = $tile[1 - thread_index(0)][3 - thread_index(1)];
})");
  const std::string printed = output_of_program("", R"(#include <stdio.h>
#include "k.h"
int main(void) {
  double in[4][8], out[4][8];
  for (int at = 0; at < 32; ++at) in[at / 8][at % 8] = 1 << at % 30;
  if (flip_launch(in[0], 4, 8, out[0], 4, 8, NULL)) return 1;
  printf("%g %g\n", 1 / out[0][0], 1 / out[3][7]);
  in[2][5] = 0;
  puts(flip_launch(in[0], 4, 8, out[0], 4, 8, NULL));
})");
  EXPECT_THAT(printed, AllOf(StartsWith("2048 1.04858e+06\nk.pl:6:"),
                             HasSubstr("Illegal division by zero, in the cell ($x = 2, $y = 5)")));
}

TEST_F(Standalone, RefusesWhatNeedsTheRuntimeAndKeepsSomeonesHeader) {
  put_kernel("sub plain :Kernel ($v) { return $v->[0] }\nsub loud :Kernel(size => [2]) () { say $x }\n" +
             std::string(scale_kernel));
  const std::string compile = "percudac compile k.pl --standalone --kernel ";
  EXPECT_THAT(error_of(compile + "plain", 1),
              AllOf(StartsWith("k.pl:3:"), HasSubstr("--standalone for a plain kernel")));
  EXPECT_THAT(error_of(compile + "loud", 1), AllOf(StartsWith("k.pl:4:"), HasSubstr("a kernel that prints")));
  EXPECT_THAT(error_of(compile + "scale --emit ptx", 2), HasSubstr("--standalone makes CUDA"));
  put("mine.h", "int mine;\n");
  EXPECT_THAT(error_of(compile + "scale -o mine.cu", 2), HasSubstr("would overwrite mine.h"));
}

TEST_F(Standalone, APlainKernelsLoopsHaveCudaToo) {
  put_kernel(R"(sub norm :Kernel ($v) {
    my $sum = 0;
    $sum += $_ * $_ for @$v;
    $_ /= sqrt $sum for @$v;
}
)");
  EXPECT_THAT(output_of("percudac compile k.pl --kernel norm v:f"),
              AllOf(HasSubstr("norm_line5_logging_kernel("),
                    HasSubstr("norm_line6_kernel(\n    float* __restrict__ v_data")));
  if (const std::string error = error_from(cuda::require_nvrtc); error != "no error") GTEST_SKIP() << error;
  EXPECT_THAT(output_of("percudac compile k.pl --kernel norm --emit ptx"),
              HasSubstr(".entry norm_line6_kernel("));
}

}  // namespace
}  // namespace percuda::cli
