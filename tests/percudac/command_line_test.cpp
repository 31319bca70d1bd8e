#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

using Program = InFolder;

TEST_F(Program, PrintsHelpAndVersion) {
  EXPECT_THAT(output_of("percudac --version"), MatchesRegex("percudac [0-9]+\\.[0-9]+\\.[0-9]+\n"));
  EXPECT_THAT(output_of("percudac --help"), AllOf(HasSubstr("compare"), HasSubstr("Exit status")));
  EXPECT_THAT(output_of("percudac run --help"), AllOf(HasSubstr("--save NAME=FILE"), HasSubstr("zeros:")));
}

TEST_F(Program, AWrongCommandLineHasStatusTwo) {
  put_kernel(scale_kernel);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "no command was given"},
      {"rnu k.pl", "'rnu' is not a command\nhelp: did you mean 'run'?"},
      {"run", "FILE is required"},
      {"devices k.pl", "k.pl"},
      {"run k.pl --engin gpu", "`percudac run` has no option '--engin'\nhelp: did you mean '--engine'?"},
      {"run k.pl --engine", "--engine"},
      {"run k.pl --engine cuda",
       "--engine cannot be 'cuda'\nhelp: the choices are auto, gpu, opencl, cpu, interp, perl"},
      {"run k.pl --precision half", "--precision cannot be 'half'"},
      {"run k.pl --timeout 0", "--timeout takes a number above 0, not '0'"},
      {"compare k.pl --tolerance -1", "--tolerance takes a number of 0 or more, not '-1'"},
      {"compare k.pl --engines perl,perl", "--engines names perl twice"},
      {"bench k.pl --engines auto", "--engines cannot be 'auto'"},
      {"compile k.pl --emit sass", "--emit cannot be 'sass'"},
      {"compile k.pl --arch hopper", "--arch takes a name such as sm_90, not 'hopper'"},
      {"compile k.pl inn:f", "kernel 'scale' has no parameter 'inn'\nhelp: did you mean 'in'?"},
      {"compile k.pl -o ./k.pl", "-o would overwrite the kernel's own file"},
      {"run k.pl in=[1] out=[] factr=2",
       "kernel 'scale' has no parameter 'factr'\nhelp: did you mean 'factor'?"},
      {"run k.pl in=[1] out=[] gain=2", "no parameter 'gain'\nhelp: its parameters are in, out, factor"},
      {"run k.pl in=[1] in=[2]", "argument 'in' is given twice"},
      {"run k.pl in:float=[1]", "argument 'in': 'float' is not a type"},
      {"run k.pl in:f out=[] 2", "'in:f' has no value"},
      {"run k.pl [1] [] 2 3", "surplus argument '3': kernel 'scale' takes 3 arguments"},
      {"run k.pl [1] [] 2 --save out.npy", "--save takes NAME=FILE, not 'out.npy'"},
      {"run k.pl [1] [] 2 --save out=a.xls", "--save does not know the format of 'a.xls'"},
      {"run k.pl [1] [] 2 --save otu=a.npy", "no parameter 'otu'\nhelp: did you mean 'out'?"},
      {"run k.pl [1] [] 2 --save factor=a.npy", "cannot save 'factor' to a.npy: it is not an array"},
      {"run k.pl [1] [] 2 --save in=a.npy --save out=./a.npy", "--save names the file ./a.npy twice"},
  };
  for (const auto& [words, want] : cases) EXPECT_THAT(error_of("percudac " + words, 2), HasSubstr(want));
}

TEST_F(Program, AMissingArgumentIsShownInTheSignature) {
  put_kernel(scale_kernel);
  EXPECT_EQ(error_of("percudac run k.pl in=[1] out=[] --save out=a.npy", 2),
            "k.pl:3:45: error: missing argument 'factor' of kernel 'scale'\n"
            "    3 | sub scale :Kernel(size => 'in') ($in, $out, $factor) {\n"
            "      |                                             ^~~~~~~\n"
            "help: add factor=VALUE to the command line\n");
  EXPECT_THAT(error_of("percudac run k.pl in=[1] factor=2", 2),
              HasSubstr("help: add out=VALUE to the command line; an output may be zeros:SHAPE\n"));
}

TEST_F(Program, AWarningNamesTheArgumentAndTheFile) {
  put_kernel(scale_kernel);
  put("in.csv", "Run 7\n1\n2\n");
  const Finished run = shell("percudac run k.pl in.csv [] 2 --engine interp");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.out, "{\"out\":[2,4]}\n");
  EXPECT_THAT(run.err, StartsWith("warning: argument 'in': in.csv: line 1, column 1: 'Run 7' is skipped"));
}

TEST_F(Program, DevicesSaysWhatIsMissingAndHowToGetIt) {
  const std::string out = output_of("PERCUDA_CUDA_DRIVER=./none.so PERCUDA_NVRTC=./none.so percudac devices");
  EXPECT_THAT(out, StartsWith("gpu     not available: "));
  EXPECT_THAT(out, HasSubstr("\ninterp  available\nperl    available: /"));
  EXPECT_THAT(out, AllOf(HasSubstr("\nNVRTC   not available: "), HasSubstr("\n        help: ")));
}

}  // namespace
}  // namespace percuda::cli
