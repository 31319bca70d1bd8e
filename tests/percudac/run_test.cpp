#include "runtime/data/value.hpp"
#include "runtime/runner/runner.hpp"
#include "src/percudac/data.hpp"
#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

class RunCommand : public InFolder {
 protected:
  RunCommand() { put_kernel(scale_kernel); }
};

TEST_F(RunCommand, TakesArgumentsByNameOrPosition) {
  const std::string want = "{\"out\":[-0.5,-1]}\n";
  EXPECT_EQ(output_of("percudac run k.pl factor=-0.5 out=[] in=[1,2]"), want);
  EXPECT_EQ(output_of("percudac run k.pl [1,2] [] -0.5"), want);
  EXPECT_EQ(output_of("percudac run --engine interp k.pl [1,2] --precision double out:f=zeros:2 -.5"), want);
}

TEST_F(RunCommand, PrintsExactNumbers) {
  EXPECT_EQ(output_of("percudac run k.pl [1,1e300] out:f=[] 0.1"),
            "{\"out\":[0.10000000149011612,\"Inf\"]}\n");
  EXPECT_EQ(output_of("percudac run k.pl [9007199254740993] [] 1"), "{\"out\":[9007199254740993]}\n");
}

TEST_F(RunCommand, PicksAKernelByName) {
  put_kernel(
      "sub one :Kernel(size => 'v') ($v) { $v->[$x] = 1 }\n"
      "sub two :Kernel(size => 'v') ($v) { $v->[$x] = 2 }");
  EXPECT_EQ(output_of("percudac run k.pl --kernel two [0]"), "{\"v\":[2]}\n");
}

TEST_F(RunCommand, SavesWhatALaterRunReads) {
  for (const std::string file : {"a.npy", "a.csv", "a.tsv", "a.JSON"}) {
    EXPECT_EQ(output_of("percudac run k.pl [1,2] [] 1.5 --save out=" + file), "{}\n");
    EXPECT_EQ(output_of("percudac run k.pl " + file + " [] 2"), "{\"out\":[3,6]}\n");
  }
  EXPECT_EQ(output_of("percudac run k.pl a.csv [] 2 --save return=a.csv --save in=in.csv"), "{}\n");
  EXPECT_EQ(contents("a.csv"), "3\n6\n");
  EXPECT_EQ(contents("in.csv"), "1.5\n3\n");
}

TEST_F(RunCommand, VerboseNamesTheEngineOnStandardError) {
  const Finished finished = shell("percudac run k.pl [1] [] 2 --engine interp --verbose");
  EXPECT_EQ(finished.out, "{\"out\":[2]}\n");
  EXPECT_THAT(finished.err, MatchesRegex("scale ran on interp in [0-9.]+ [um]?s \\(compile .*\\)\n"));
  EXPECT_THAT(shell("PERCUDA_ENGINE=perl percudac run k.pl [1] [] 2 --verbose").err,
              HasSubstr("ran on perl"));
}

TEST_F(RunCommand, DrawsTheSample) {
  output_of(
      R"(percudac run "$SOURCE/samples/mandelbrot.pl" out:C=zeros:31x41x3 limit=100 --save out=set.png)");
  const Argument picture = read_value(path("set.png"), {}, 0);
  const ArrayView pixels(picture);
  ASSERT_EQ(pixels.shape(), (Shape{31, 41, 3}));
  const std::size_t centre = (15 * 41 + 20) * 3;
  for (std::size_t channel = 0; channel < 3; ++channel) EXPECT_EQ(pixels[centre + channel]->as_double(), 0);
  EXPECT_GT(pixels[2]->as_double(), pixels[0]->as_double() + 30) << "the corner is blue";
}

TEST_F(RunCommand, ASyntaxErrorHasItsPosition) {
  put_kernel("sub f :Kernel(size => 'v') ($v) {\n    $v->[$x] = 1 + ;\n}");
  EXPECT_THAT(error_of("percudac run k.pl [1] --save v=a.npy", 1),
              AllOf(StartsWith("k.pl:4:20: error: "), HasSubstr("expected"),
                    HasSubstr("    4 |     $v->[$x] = 1 + ;\n      |                    ^")));
}

TEST_F(RunCommand, AnUnknownVariableHasItsPosition) {
  put_kernel("sub f :Kernel(size => 'v') ($v) {\n    $v->[$x] = $gain;\n}");
  EXPECT_THAT(error_of("percudac run k.pl [1] --save v=a.npy", 1),
              MatchesRegex("k.pl:4:16: error: [^\n]*\\$gain.*"));
}

TEST_F(RunCommand, AWrongRankNamesTheArray) {
  for (const std::string words : {"[[1,2]] [0] 2", "[[1,2]] [0] 2 --engine perl"}) {
    EXPECT_THAT(error_of("percudac run k.pl --save out=a.npy " + words, 1),
                MatchesRegex("k.pl:4:[0-9]+: error: [^\n]*\\$in[^\n]*\n.*"));
  }
}

TEST_F(RunCommand, BadDataNamesTheArgument) {
  put("a.csv", "1,2\n3\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"k.pl [[1,2],[3]] [] 2", "argument 'in': ragged rows: row [1] has 1 element, but row [0] has 2\n"},
      {"k.pl a.csv [] 2", "argument 'in': a.csv: ragged rows: line 2 has 1 number, but line 1 has 2\n"},
      {"k.pl none.npy [] 2", "argument 'in': cannot read none.npy: No such file or directory\n"},
      {"k.pl [1] [] factor:C=300", "argument 'factor': 300 does not fit type 'C' (0 to 255)\n"},
      {"none.pl [1] [] 2", "cannot read none.pl: No such file or directory\n"},
  };
  for (const auto& [words, want] : cases) {
    EXPECT_THAT(error_of("percudac run --save out=a.npy " + words, 1), StartsWith("error: " + want));
  }
}

TEST_F(RunCommand, TheGpuEngineSaysWhatIsMissing) {
  const std::string command = " percudac run k.pl [1] [] 2 --engine gpu --save out=a.npy";
  EXPECT_THAT(error_of("PERCUDA_CUDA_DRIVER=./none.so" + command, 1),
              AllOf(HasSubstr("the NVIDIA driver was not found"), HasSubstr("\nhelp: ")));
}

TEST_F(RunCommand, TheGpuEngineNeedsNvrtc) {
  if (const auto obstacle = runtime::why_unavailable(Engine::Gpu)) {
    return tests::skip_for_want_of_gpu(obstacle->message);
  }
  EXPECT_THAT(error_of("PERCUDA_NVRTC=./none.so percudac run k.pl [1] [] 2 --engine gpu --save out=a.npy", 1),
              AllOf(HasSubstr("NVRTC"), HasSubstr("was not found"), HasSubstr("\nhelp: ")));
}

TEST_F(RunCommand, ChecksItsSavesBeforeTheKernelRuns) {
  put_kernel("sub f :Kernel(size => 'v') ($v) { die 'it ran' }");
  EXPECT_EQ(error_of("percudac run k.pl [1] --save v=none/a.npy", 1),
            "error: cannot write none/a.npy: No such file or directory\n");
  EXPECT_THAT(error_of("percudac run k.pl [1] --save v=a.png", 1),
              StartsWith("error: cannot save 'v' to a.png: an array of shape 1 is not a PNG picture"));
}

TEST_F(RunCommand, AFailureKeepsTheOldFiles) {
  put("a.csv", "old");
  EXPECT_THAT(error_of("percudac run k.pl [200] out:C=[] 2 --save out=a.csv", 1),
              MatchesRegex("k.pl:4:[0-9]+: error: [^\n]*400 does not fit.*"));
  EXPECT_THAT(error_of("percudac run k.pl [1] [0,null] 2 --save in=a.csv --save out=b.npy", 1),
              HasSubstr("cannot save 'out' to b.npy: element [1] is undef"));
  EXPECT_THAT(error_of("ulimit -f 8; percudac run k.pl iota:9000 [] 2 --engine interp --save out=a.csv", 1),
              HasSubstr("cannot write a.csv: File too large"));
  EXPECT_EQ(contents("a.csv"), "old");
}

TEST_F(RunCommand, AFullDiskIsAnError) {
  EXPECT_EQ(error_of("percudac run k.pl [1] [] 2 >/dev/full", 1),
            "error: cannot write standard output: No space left on device\n");
}

TEST_F(RunCommand, AClosedPipeEndsItQuietly) {
  EXPECT_EQ(output_of("{ percudac run k.pl iota:100000 [] 2; echo $? >status; } | head -c 9"), "{\"out\":[0");
  EXPECT_EQ(contents("status"), "0\n");
}

TEST_F(RunCommand, ATimeoutStopsEachEngine) {
  put_kernel("sub f :Kernel(size => 'v') ($v) { $v->[$x] = 1 while $v->[$x] }");
  for (const std::string engine : {"interp", "perl"}) {
    EXPECT_THAT(error_of("percudac run k.pl [1] --timeout 0.1 --engine " + engine, 1),
                HasSubstr("interrupted"));
  }
}

}  // namespace
}  // namespace percuda::cli
