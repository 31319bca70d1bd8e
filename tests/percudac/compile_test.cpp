#include "runtime/cuda/compile.hpp"
#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

class CompileCommand : public InFolder {
 protected:
  CompileCommand() { put_kernel(scale_kernel); }
};

TEST_F(CompileCommand, PrintsCudaWithNoGpuAndNoNvrtc) {
  EXPECT_THAT(output_of("PERCUDA_CUDA_DRIVER=./none.so PERCUDA_NVRTC=./none.so percudac compile k.pl"),
              AllOf(HasSubstr("__global__"), HasSubstr("scale")));
}

TEST_F(CompileCommand, TakesTypesOrWholeArguments) {
  const std::string doubles = output_of("percudac compile k.pl");
  EXPECT_EQ(output_of("percudac compile k.pl in:d out:d factor:d"), doubles);
  EXPECT_NE(output_of("percudac compile k.pl in:f"), doubles);
  EXPECT_NE(output_of("percudac compile k.pl --precision single"), doubles);
  EXPECT_EQ(output_of("percudac compile k.pl in:f=iota:4 out:f=zeros:4 0.5"),
            output_of("percudac compile k.pl in:f out:f"));
}

TEST_F(CompileCommand, ListsTheEarlierStages) {
  const std::string ast = output_of("percudac compile k.pl --emit ast");
  const std::string ir = output_of("percudac compile k.pl --emit ir");
  for (const std::string& listing : {ast, ir}) {
    EXPECT_THAT(listing, AllOf(HasSubstr("factor"), Not(HasSubstr("__global__"))));
  }
  EXPECT_NE(ast, ir);
}

TEST_F(CompileCommand, WritesAFile) {
  EXPECT_EQ(output_of("percudac compile k.pl -o k.cu"), "");
  EXPECT_EQ(contents("k.cu"), output_of("percudac compile k.pl"));
}

TEST_F(CompileCommand, BuildsPtxAndCubinForAnArchitecture) {
  if (const std::string error = error_from(cuda::require_nvrtc); error != "no error") GTEST_SKIP() << error;
  EXPECT_THAT(output_of("percudac compile k.pl --emit ptx --arch sm_80"), HasSubstr(".target sm_80"));
  EXPECT_THAT(output_of("percudac compile k.pl --emit cubin"), StartsWith("\177ELF"));
  EXPECT_THAT(error_of("percudac compile k.pl --emit ptx --arch sm_7", 2),
              HasSubstr("cannot compile for sm_7"));
}

TEST_F(CompileCommand, KeepsTheOldFileWithoutNvrtc) {
  put("k.ptx", "old");
  EXPECT_THAT(error_of("PERCUDA_NVRTC=./none.so percudac compile k.pl --emit ptx -o k.ptx", 1),
              AllOf(HasSubstr("NVRTC"), HasSubstr("was not found"), HasSubstr("\nhelp: ")));
  EXPECT_EQ(contents("k.ptx"), "old");
}

}  // namespace
}  // namespace percuda::cli
