#include <cstdlib>

#include "runtime/data/image.hpp"
#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

using ::testing::ContainsRegex;
using ::testing::EndsWith;

using CompareCommand = InFolder;

TEST_F(CompareCommand, RunsEachEngineOnFreshDataAndSaysWhichItLeftOut) {
  put_kernel("sub f :Kernel(size => 'v') ($v) { $v->[$x] += 1 }");
  const std::string out =
      output_of("PERCUDA_CUDA_DRIVER=./none.so PERCUDA_OPENCL_LOADER=./none.so percudac compare k.pl [1,2]");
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

// In single precision, the second and the third cell are rounded, and the first is not.
class RoundedCells : public InFolder {
 protected:
  RoundedCells() {
    put_kernel("sub f :Kernel(size => 'in') ($in, $out, $by) { $out->[$x][$y] = $in->[$x][$y] * $by }");
  }

  static std::string compare(std::string_view flags) {
    return "percudac compare k.pl in:d=[[0,1,7]] out:d=zeros:1x3 1e-9 --precision single --engines "
           "interp,perl " +
           std::string(flags);
  }
};

TEST_F(RoundedCells, AreCountedAndTheWorstIsShown) {
  EXPECT_THAT(
      shell(compare("")).out,
      ContainsRegex(
          "\ninterp: 2 of 3 cells differ\n  the worst: out\\[0\\]\\[2\\] is [0-9.e-]+, not 7[0-9.]*e-09\n"
          "  the largest differences: [0-9.]+e-16 absolute, [0-9.]+e-08 relative, 0.[0-9]+ ulps\n"));
}

TEST_F(RoundedCells, PassOnlyAToleranceThatIsWideEnough) {
  for (const std::string_view wide : {"--rtol 1e-6", "--atol 1e-14", "--ulps 1", "--rtol 1e-12 --ulps 1"}) {
    EXPECT_THAT(output_of(compare(wide)), HasSubstr(", 0 beyond the tolerance\n")) << wide;
  }
  for (const std::string_view narrow : {"--rtol 1e-9", "--atol 1e-18", "--ulps 0.01"}) {
    EXPECT_EQ(shell(compare(narrow)).status, 1) << narrow;
  }
  EXPECT_THAT(output_of(compare("--rtol 1e-6 --ulps 2")),
              EndsWith("the engines agree within rtol 1e-06, 2 ulps\n"));
  EXPECT_THAT(output_of(compare("--tolerance 1e-6")), HasSubstr("so even zeros would pass; use --rtol"));
}

TEST_F(RoundedCells, AreDrawn) {
  if (why_no_pictures() && std::getenv("PERCUDA_TEST_NEEDS_GPU")) GTEST_SKIP();
  EXPECT_EQ(shell(compare("--atol 1e-16 --picture a.png")).status, 1);
  EXPECT_EQ(describe(read_image(contents("a.png"), {})), "C [[[0,0,0],[0,96,255],[255,255,0]]]");
  EXPECT_THAT(error_of(compare("--picture a.csv"), 2), HasSubstr("--picture takes the name of a picture"));
}

TEST_F(RoundedCells, AreInTheJson) {
  put("show.pl", R"(
    my $report = JSON::PP::decode_json(scalar readline);
    my $interp = $report->{engines}[0];
    print join ' ', $report->{agree} ? 'agree' : 'differ', $report->{reference}, $interp->{worst}{place},
      @$interp{qw(engine cells differing beyond_tolerance)}, $interp->{call_seconds} > 0;)");
  EXPECT_EQ(output_of(compare("--atol 1e-16 --json | perl -MJSON::PP show.pl")),
            "differ perl out[0][2] interp 3 2 1 1");
}

TEST_F(CompareCommand, HoldsALaterRunAgainstARecord) {
  const auto put_with = [&](std::string_view factor) {
    put_kernel("sub f :Kernel ($v, $n) { $_ = rand() * " + std::string(factor) +
               " for @$v; return $n, 9**9**9, 1e300, {a => 'b'} }");
  };
  const std::string command = "percudac compare k.pl v:f=zeros:4 --engines interp ";
  put_with("2");
  EXPECT_THAT(output_of(command + "n=7 --record run.json"),
              HasSubstr("the results of interp are in run.json\n"));
  EXPECT_THAT(
      output_of(command + "n=7 --expect run.json"),
      AllOf(ContainsRegex("\ninterp in run.json +- +- +the reference\n"), EndsWith("the engines agree\n")));
  EXPECT_THAT(error_of(command + "n=8 --expect run.json", 1),
              HasSubstr("run.json was recorded with other arguments"));
  put("other.json", "[1]");
  EXPECT_THAT(error_of(command + "n=7 --expect other.json", 1), HasSubstr("other.json is no record"));
  EXPECT_THAT(error_of(command + "n=7 --record k.pl", 2), HasSubstr("would overwrite the kernel's own file"));
  EXPECT_THAT(error_of("percudac compare k.pl v=other.json n=7 --engines interp --record ./other.json", 2),
              HasSubstr("would overwrite the argument's file other.json"));
  put("fill.pl", "use v5.36; use PerCUDA; sub fill :Kernel(size => 'v') ($v) { $v->[$x] = 1 }");
  EXPECT_THAT(output_of("percudac compare fill.pl 'v=[]' --engines interp,perl"),
              EndsWith("the results are empty, so nothing was compared\n"));

  put_with("2.001");
  const Finished changed = shell(command + "n=7 --expect run.json");
  EXPECT_EQ(changed.status, 1);
  EXPECT_THAT(changed.out, HasSubstr("interp: 4 of 8 cells differ\n"));
  output_of(command + "n=7 --expect run.json --rtol 1e-3");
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
              MatchesRegex(
                  "engine +compile +copy +run \\(median\\) +run \\(fastest\\) +runs +conversion +whole call\n"
                  "interp( +[0-9.]+ [um]?s){4} +[0-9]+( +[0-9.]+ [um]?s){2}\n"
                  "Perl to CUDA text: [0-9.]+ [um]?s at first, then [0-9.]+ [um]?s\n"));
}

TEST_F(BenchCommand, PrintsJson) {
  put_kernel(scale_kernel);
  put("keys.pl", R"(
    my $report = JSON::PP::decode_json(scalar readline);
    print join(' ', sort keys %$_), "\n" for $report, $report->{translate}, $report->{left_out}[0];
    my ($perl) = grep { $_->{engine} eq 'perl' } @{ $report->{engines} };
    print join(' ', grep { $perl->{$_} > 0 } sort keys %$perl), "\n";)");
  EXPECT_EQ(output_of("PERCUDA_CUDA_DRIVER=./none.so PERCUDA_OPENCL_LOADER=./none.so percudac bench k.pl [1] "
                      "[] 2 --json | perl -MJSON::PP keys.pl"),
            "engines kernel left_out translate\n"
            "first_seconds median_seconds\n"
            "engine reason\n"
            "call_seconds compile_seconds copy_seconds fastest_run_seconds run_seconds runs\n");
}

constexpr std::string_view shows_conversion = R"(
    my $interp = JSON::PP::decode_json(scalar readline)->{engines}[0];
    print $interp->{conversion_is_estimated} ? 'estimated' : 'measured' if $interp->{conversion_seconds} > 0;)";

TEST_F(BenchCommand, MeasuresTheConversionOfPerlArraysThroughTheModule) {
  if (shell("test -e $(dirname $PERCUDAC)/perl/blib/arch/auto/PerCUDA/PerCUDA.so").status != 0)
    GTEST_SKIP() << "there is no module";
  put_kernel(
      "my $step = 2;\nsub next_to ($n) { $n + $step }\nsub f :Kernel ($v, $typed) { $v->[0] = "
      "next_to($typed->[1][1]); return $v }");
  put("show.pl", shows_conversion);
  EXPECT_EQ(output_of("percudac bench k.pl zeros:100000 typed:f=iota:2x2 --engines interp --json | perl "
                      "-MJSON::PP show.pl"),
            "measured");
}

TEST_F(BenchCommand, SaysThatItEstimatesTheConversionWithoutAPerl) {
  put_kernel("sub f :Kernel ($v) { return $v }");
  put("show.pl", shows_conversion);
  const std::string bench = "PATH=/nowhere $PERCUDAC bench k.pl zeros:100000 --engines interp";
  EXPECT_EQ(output_of(bench + " --json | perl -MJSON::PP show.pl"), "estimated");
  EXPECT_THAT(output_of(bench), HasSubstr("\nThe conversion is partly an estimate"));
}

TEST_F(BenchCommand, GivesUpOnEnginesThatRunOutOfTime) {
  put_kernel("sub f :Kernel(size => 'v') ($v) { $v->[$x] = 1 while $v->[$x] }");
  EXPECT_THAT(error_of("percudac bench k.pl [1] --engines interp,perl --timeout 0.1", 1),
              StartsWith("error: interrupted: no engine finished a call in time"));
}

}  // namespace
}  // namespace percuda::cli
