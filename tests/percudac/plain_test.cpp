// Each command with plain kernels, and the commands that describe a kernel.

#include <fmt/core.h>

#include <array>
#include <string>
#include <vector>

#include "runtime/data/value.hpp"
#include "src/percudac/data.hpp"
#include "src/percudac/performance_text.hpp"
#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

using PlainKernel = InFolder;

TEST_F(PlainKernel, TakesAndGivesAnyDataOnEachEngine) {
  const std::vector<std::array<std::string, 3>> cases{
      {"{ my $first = shift; return ($first, scalar @_, $_[-1]) }", "1 2 -6.5", R"({"return":[1,2,-6.5]})"},
      {"($v) { return }", "[1]", R"({"return":[]})"},
      {"($s) { return (length $s, $s) }", R"('s="007"')", R"({"return":[3,"007"]})"},
      {"($v) { return @$v }", R"('[[1],[],[2,null]]')", R"({"return":[[1],[],[2,null]]})"},
      {"($p) { $p->{n}++; return $p->{s} }", R"('{"s":"a","n":1}')",
       R"({"p":{"n":2,"s":"a"},"return":["a"]})"},
      {"($in, $out) { push @$out, $_ / 2 for @$in; 1 }", "iota:2 []", R"({"out":[0,0.5],"return":[1]})"},
      {"($v) { $_ /= 2 for @$v; return $v }", "v:i=[3,8]", R"({"v":[1,4],"return":[[1,4]]})"},
  };
  for (const auto& [sub, words, want] : cases) {
    put_kernel("sub f :Kernel " + sub);
    for (const std::string engine : {"interp", "perl"}) {
      EXPECT_EQ(output_of(fmt::format("percudac run k.pl --engine {} {}", engine, words)), want + "\n")
          << sub;
    }
  }
}

TEST_F(PlainKernel, AWrongCountIsAWrongCommandLine) {
  put_kernel("sub f :Kernel ($n) { $n }");
  EXPECT_THAT(error_of("percudac run k.pl 1 2", 2), HasSubstr("surplus argument '2'"));
  EXPECT_THAT(error_of("percudac run k.pl", 2), HasSubstr("missing argument 'n'"));
  EXPECT_THAT(error_of("percudac run k.pl n=word", 1), HasSubstr("a string needs quotes"));
}

TEST_F(PlainKernel, SavesWhatItReturns) {
  put_kernel("sub f :Kernel { return @_ }");
  EXPECT_EQ(output_of("percudac run k.pl [[1,2],[3,4.5]] --save return=a.csv"), "{}\n");
  EXPECT_EQ(contents("a.csv"), "1,2\n3,4.5\n");
  output_of("percudac run k.pl 1 2 --save return=a.csv");
  EXPECT_EQ(contents("a.csv"), "1\n2\n");
  output_of("percudac run k.pl [[1],[]] --save return=a.json");
  EXPECT_EQ(contents("a.json"), "[[1],[]]\n");
  EXPECT_THAT(error_of("percudac run k.pl [[1],[]] --save return=a.npy", 1),
              HasSubstr("cannot save 'return' to a.npy: it is not a rectangular array of numbers"));
}

TEST_F(PlainKernel, PrintsToStandardErrorAndOnlyOnce) {
  put_kernel(R"(sub f :Kernel ($v) { say "first: $v->[0]"; $v->[0] = 2 })");
  for (const std::string engine : {"interp", "perl"}) {
    const Finished finished = shell("percudac run k.pl v:d=[1] --verbose --engine " + engine);
    EXPECT_EQ(finished.out, "{\"v\":[2],\"return\":[2]}\n");
    EXPECT_THAT(finished.err, StartsWith("first: 1\nf ran on"));
  }
  EXPECT_THAT(output_of("percudac bench k.pl [1] --engines interp"), HasSubstr("\ninterp "));
}

TEST_F(PlainKernel, HasOneSeedForEachCommand) {
  put_kernel("sub f :Kernel { rand }");
  const std::string run = "percudac run k.pl --engine interp";
  EXPECT_EQ(output_of(run + " --seed 5"), output_of(run + " --seed 5"));
  EXPECT_NE(output_of(run), output_of(run));
  EXPECT_THAT(error_of(run + " --seed 0.5", 2), HasSubstr("--seed takes a whole number"));
  EXPECT_THAT(output_of(run + " --seed 42"), HasSubstr("0.7445250000610"));
  EXPECT_THAT(output_of("percudac compare k.pl --engines interp,perl"), HasSubstr("agree"));
  put_kernel("sub f :Kernel(rand => 'parallel') { rand }");
  EXPECT_THAT(shell("percudac compare k.pl --engines interp,perl").out,
              HasSubstr("perl's `rand` gives other"));
}

TEST_F(PlainKernel, IsComparedByItsArgumentsAndItsResults) {
  put_kernel("sub f :Kernel ($v, $by) { push @$v, scalar @$v; return { tenth => [ $by * 0.1 ] } }");
  const std::string compare = "percudac compare k.pl [1] 1 --engines interp,perl";
  EXPECT_THAT(output_of(compare), HasSubstr("the engines agree"));
  EXPECT_THAT(shell(compare + " --precision single").out, HasSubstr("return[0]{tenth}[0] is 0.100000001"));
}

TEST_F(PlainKernel, CompilesWithoutArguments) {
  put_kernel("sub f :Kernel ($v) { $_ *= 2 for @$v; return }");
  EXPECT_THAT(output_of("percudac compile k.pl"), HasSubstr("$_ *= 2 for @$v"));
  EXPECT_NE(output_of("percudac compile k.pl v:f"), output_of("percudac compile k.pl"));
}

TEST_F(PlainKernel, AGridKernelReadsStringsAndHashesToo) {
  put_kernel("sub f :Kernel(size => [2]) ($words, $cost, $out) { $out->[$x] = $cost->{ $words->[$x] } }");
  EXPECT_EQ(output_of(R"(percudac run k.pl '["b","a"]' '{"a":1,"b":2}' [] --engine interp)"),
            "{\"out\":[2,1]}\n");
  EXPECT_EQ(output_of(R"(percudac run k.pl '["01","1"]' '{"1":1,"01":2}' [] --engine interp)"),
            "{\"out\":[2,1]}\n");
}

class ExplainCommand : public InFolder {
 protected:
  ExplainCommand() {
    put_kernel(R"(sub f :Kernel ($v, $bound) {
    while ($v->[0] < $bound) {
        $_ *= 2 for @$v;
    }
    return;
})");
  }
};

TEST_F(ExplainCommand, PutsAVerdictUnderEachLoop) {
  EXPECT_THAT(output_of("percudac explain k.pl [1] 9"),
              AllOf(StartsWith("k.pl:4: serial, with parallel parts\n"
                               "    4 |     while ($v->[0] < $bound) {\n"
                               "      |     ^ serial: "),
                    HasSubstr("    5 |         $_ *= 2 for @$v;\n      |         ^ parallel: "),
                    HasSubstr("\n    6 |     }\n\ncopies:\n"), Not(HasSubstr("return;"))));
}

TEST_F(ExplainCommand, PrintsJson) {
  put("loops.pl",
      R"(print "@$_{qw(line parallel)} " for @{ JSON::PP::decode_json(scalar readline)->{loops} })");
  EXPECT_EQ(output_of("percudac explain k.pl --json | perl -MJSON::PP loops.pl"), "4 0 5 1 ");
}

TEST_F(ExplainCommand, SaysWhetherANamedCardWouldHelp) {
  put_kernel("sub roots :Kernel ($v, $n) { for my $item (@$v) { $item = sqrt $item + $_ for 1 .. $n } }");
  const std::string explain = "percudac explain k.pl --card 'rtx 4090' ";
  EXPECT_THAT(output_of(explain + "v:d=zeros:1000000 n=1000000"),
              AllOf(HasSubstr("and one RTX4090:\n  serial "), HasSubstr("auto takes gpu")));
  EXPECT_THAT(output_of(explain + "v:d=zeros:10 n=10"),
              AllOf(HasSubstr("auto takes cpu"), HasSubstr("the GPU is quicker from about ")));
  EXPECT_THAT(error_of("percudac explain k.pl --card Voodoo [1] 1", 1),
              StartsWith("error: no card is known as 'Voodoo'\nhelp: the cards are A100, "));
}

using Forecast = InFolder;

TEST_F(Forecast, CountsTheCellsOfANestOnPerlArrays) {
  const std::string explain =
      R"(percudac explain "$SOURCE/samples/lu_solve.pl" --kernel factorise --card H100 )";
  EXPECT_THAT(output_of(explain + "random:2000x2000"), HasSubstr("auto takes gpu"));
}

using Sample = InFolder;

TEST_F(Sample, ThresholdsAPicture) {
  put("in.png", encode(read_value("[[[255,0,0],[0,255,0]]]", {Storage::U8}, 0), ".png"));
  output_of(R"(percudac run "$SOURCE/samples/threshold.pl" picture=in.png level=128 --save return=out.png)");
  EXPECT_EQ(describe(read_value(path("out.png"), {}, 0)), "C [[0,255]]");
}

TEST_F(Sample, DrawsHeatAsPerlDoes) {
  const std::string run = R"(percudac run "$SOURCE/samples/diffusion.pl" width=16 steps=9)";
  output_of(run + " --save return=native.png && " + run + " --save return=perl.png --engine perl");
  EXPECT_EQ(contents("native.png"), contents("perl.png"));
  const Argument picture = read_value(path("native.png"), {}, 0);
  const ArrayView pixels(picture);
  ASSERT_EQ(pixels.shape(), (Shape{16, 16, 3}));
  EXPECT_EQ(pixels[0]->as_double(), 0) << "the rim is black";
  EXPECT_EQ(pixels[(6 * 16 + 6) * 3]->as_double(), 255) << "the square is still red hot";
}

TEST(Performance, IsShownAgainstTheLimitsOfTheCard) {
  const std::array grids{gpu::Performance{.schedule = "tiles",
                                          .searched = {{"tiles", 0.002}, {"rows", 0.005}},
                                          .bytes = 3e9,
                                          .memory_seconds = 0.001}};
  EXPECT_EQ(search_text(grids), "time  schedule\n2 ms  tiles\n5 ms  rows\nkept: tiles\n");
  EXPECT_EQ(
      limits_text(Engine::Gpu, grids, 0.002),
      "gpu schedule: tiles\ngpu reaches 50% of the card's memory limit: 3e+09 bytes take at least 1 ms\n");
  EXPECT_EQ(limits_json(grids), R"(,"schedule":"tiles","bytes":3000000000,"operations":null,)"
                                R"("memory_seconds":0.001,"arithmetic_seconds":null)");
}

using TuneCommand = InFolder;

TEST_F(TuneCommand, NeedsAGpu) {
  put_kernel(scale_kernel);
  EXPECT_THAT(error_of("PERCUDA_CUDA_DRIVER=./none.so percudac tune k.pl [1] [] 2", 1),
              HasSubstr("the NVIDIA driver was not found"));
}

TEST_F(TuneCommand, NamesTheScheduleThatItKeeps) {
  if (const auto obstacle = runtime::why_unavailable(Engine::Gpu)) {
    return tests::skip_for_want_of_gpu(obstacle->message);
  }
  put_kernel(scale_kernel);
  const std::string arguments = " k.pl in:f=random:1000003 out:f=zeros:1000003 2";
  EXPECT_THAT(output_of("percudac tune" + arguments), AllOf(StartsWith("time "), HasSubstr("\nkept: ")));
  EXPECT_THAT(output_of("percudac bench --engines gpu" + arguments), HasSubstr("of the card's memory limit"));
}

}  // namespace
}  // namespace percuda::cli
