#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

using ::testing::ContainsRegex;
using ::testing::EndsWith;

using CompareCommand = InFolder;

TEST_F(CompareCommand, RunsEachEngineOnFreshDataAndSaysWhichItLeftOut) {
  put_kernel("sub f :Kernel(size => 'v') ($v) { $v->[$x] += 1 }");
  const std::string out = output_of("PERCUDA_CUDA_DRIVER=./none.so percudac compare k.pl [1,2]");
  EXPECT_THAT(out, ContainsRegex("^engine +time +speed-up +largest difference +first cell that differs\n"));
  EXPECT_THAT(out, ContainsRegex("\ninterp +[0-9.]+ [um]?s +[0-9.]+x +0 +none\n"));
  EXPECT_THAT(out, ContainsRegex("\nperl +[0-9.]+ [um]?s +1x +the reference\n"));
  EXPECT_THAT(out, AllOf(HasSubstr("\ngpu was left out: "), EndsWith("\nthe engines agree\n")));
}

TEST_F(CompareCommand, LeavesPerlOutOnlyForTheBlockLevelKernelOfAFile) {
  put_kernel(
      "use PerCUDA ':block';\nsub plain :Kernel(size => 'v') ($v) { $v->[$x]++ }\n"
      "sub tuned :Kernel(size => 'v', block => [2]) ($v) { my @t :Shared(block_size(0)); sync_threads; }");
  EXPECT_THAT(output_of("percudac compare k.pl [1,2] --kernel plain"),
              ContainsRegex("\nperl .* the reference\n"));
  EXPECT_THAT(output_of("percudac compare k.pl [1,2] --kernel tuned"),
              HasSubstr("perl was left out: the perl engine cannot run block-level functions"));
  EXPECT_THAT(error_of("percudac run k.pl [1,2] --kernel tuned --engine perl", 1),
              StartsWith("k.pl:5:53: error: the perl engine"));
}

TEST_F(CompareCommand, ShowsADifferenceUnlessItIsTolerated) {
  put_kernel(scale_kernel);
  const std::string command =
      "percudac compare k.pl in:d=[0,1] out:d=[] 0.1 --precision single --engines interp,perl";
  const Finished exact = shell(command);
  EXPECT_EQ(exact.status, 1);
  EXPECT_THAT(exact.out, AllOf(ContainsRegex("1.49e-09 +out\\[1\\] is 0.10000000149011612, not 0.1\n"),
                               EndsWith("the engines disagree\n")));
  EXPECT_THAT(output_of(command + " --tolerance 1e-6"), EndsWith("the engines agree within 1e-06\n"));
}

TEST_F(CompareCommand, ShowsOnceAnErrorThatAllEnginesGive) {
  put_kernel("sub f :Kernel(size => 'v') ($v) {\n    $v->[$x] = 1 / $v->[$x];\n}");
  EXPECT_THAT(error_of("percudac compare k.pl [1,0] --engines interp,perl", 1),
              AllOf(StartsWith("k.pl:4:"), HasSubstr("Illegal division by zero"),
                    HasSubstr("note: interp, perl fail this way")));
}

TEST_F(CompareCommand, ShowsARaceThatOnlyInterpFinds) {
  put_kernel("sub f :Kernel(size => 'at') ($at, $out) {\n    $out->[ $at->[$x] ] = $x;\n}");
  const Finished finished = shell("percudac compare k.pl [0,0] [9] --engines interp,perl");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, AllOf(HasSubstr("\ninterp  fails\n"), EndsWith("the engines disagree\n")));
  EXPECT_THAT(finished.err,
              AllOf(StartsWith("k.pl:4:"), HasSubstr("race"), HasSubstr("interp fails this way")));
}

TEST_F(CompareCommand, NeedsEachEngineThatIsNamed) {
  put_kernel(scale_kernel);
  EXPECT_THAT(error_of("PATH=$PWD percudac compare k.pl [1] [] 2 --engines interp,perl", 1),
              HasSubstr("the perl engine needs a perl, and there is none on the PATH"));
}

TEST_F(CompareCommand, TheBenchmarkKernelsAgreeWithPerl) {
  for (const std::string kernel : {"mandelbrot", "matmul", "saxpy", "stencil", "transpose"}) {
    EXPECT_THAT(output_of("file=$SOURCE/tests/bench/kernels/" + kernel +
                          R"sh(.pl; percudac compare "$file" $(sed -n 's/^# args://p' "$file"))sh"),
                EndsWith("the engines agree\n"));
  }
}

using BenchCommand = InFolder;

// A call that saw the result of the one before would not fit.
TEST_F(BenchCommand, RepeatsFromTheSameData) {
  put_kernel("sub f :Kernel(size => 'v') ($v) { $v->[$x] += 200 }");
  EXPECT_THAT(output_of("percudac bench k.pl v:C=[1] --engines interp"),
              MatchesRegex("engine +compile +copy +run \\(median\\) +run \\(fastest\\) +runs\n"
                           "interp( +[0-9.]+ [um]?s){4} +[0-9]+\n"
                           "Perl to CUDA text: [0-9.]+ [um]?s at first, then [0-9.]+ [um]?s\n"));
}

TEST_F(BenchCommand, PrintsJson) {
  put_kernel(scale_kernel);
  put("keys.pl", R"(
    my $report = JSON::PP::decode_json(scalar readline);
    print join(' ', sort keys %$_), "\n" for $report, $report->{translate}, $report->{left_out}[0];
    my ($perl) = grep { $_->{engine} eq 'perl' } @{ $report->{engines} };
    print join(' ', grep { $perl->{$_} > 0 } sort keys %$perl), "\n";)");
  EXPECT_EQ(
      output_of(
          "PERCUDA_CUDA_DRIVER=./none.so percudac bench k.pl [1] [] 2 --json | perl -MJSON::PP keys.pl"),
      "engines kernel left_out translate\n"
      "first_seconds median_seconds\n"
      "engine reason\n"
      "compile_seconds copy_seconds fastest_run_seconds run_seconds runs\n");
}

TEST_F(BenchCommand, GivesUpOnEnginesThatRunOutOfTime) {
  put_kernel("sub f :Kernel(size => 'v') ($v) { $v->[$x] = 1 while $v->[$x] }");
  EXPECT_THAT(error_of("percudac bench k.pl [1] --engines interp,perl --timeout 0.1", 1),
              StartsWith("error: interrupted: no engine finished a call in time"));
}

}  // namespace
}  // namespace percuda::cli
