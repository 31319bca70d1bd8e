#include "runtime/cuda/compile.hpp"
#include "src/percudac/engines.hpp"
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

TEST_F(CompileCommand, PrintsOnlyTheHelpersThatAKernelUses) {
  const std::string text = output_of("percudac compile $SOURCE/tests/bench/kernels/saxpy.pl");
  EXPECT_LT(std::ranges::count(text, '\n'), 200);
  EXPECT_THAT(text, AllOf(HasSubstr(" mul("), Not(HasSubstr(" modulo(")), Not(HasSubstr("maybe_unused"))));
  put_kernel("sub rest :Kernel(size => 'v') ($v, $n) { $v->[$x] %= $n }");
  EXPECT_THAT(output_of("percudac compile k.pl v:i n:i"),
              AllOf(HasSubstr(" modulo("), Not(HasSubstr(" mul("))));
}

TEST_F(CompileCommand, NamesTheSymbols) {
  EXPECT_THAT(output_of("percudac compile k.pl --name gain_f32"),
              AllOf(HasSubstr("void gain_f32_kernel("), Not(HasSubstr("scale_kernel"))));
  for (const char* name : {"2fast", "a-b", "cudaScale"}) {
    EXPECT_THAT(error_of(std::string("percudac compile k.pl --name ") + name, 2),
                HasSubstr("--name takes a C identifier"));
  }
  put_kernel("sub plain :Kernel ($v) { $_ *= 2 for @$v; return }");
  EXPECT_THAT(output_of("percudac compile k.pl --name twice"), HasSubstr("void twice_line3_kernel("));
}

TEST_F(CompileCommand, TakesTheFormFromTheExtension) {
  EXPECT_THAT(error_of("percudac compile k.pl --standalone -o k.o", 2),
              HasSubstr("percudac makes no .o file"));
  if (const std::string error = error_from(cuda::require_nvrtc); error != "no error") GTEST_SKIP() << error;
  EXPECT_THAT(output_of("percudac compile k.pl -o k.ptx && cat k.ptx"), HasSubstr(".target sm_90"));
  EXPECT_THAT(output_of("percudac compile k.pl -o k.CUBIN && cat k.CUBIN"), StartsWith("\177ELF"));
  EXPECT_EQ(output_of("percudac compile k.pl -o k.ir && cat k.ir"),
            output_of("percudac compile k.pl --emit ir"));
  EXPECT_THAT(output_of("percudac compile k.pl -o k.ptx --emit cuda && cat k.ptx"), HasSubstr("__global__"));
}

TEST_F(CompileCommand, PacksSeveralArchitecturesInAFatbin) {
  EXPECT_THAT(error_of("percudac compile k.pl --arch sm_80,sm_90 -o k.cubin", 2),
              HasSubstr("only a fatbin holds code for several architectures"));
  if (shell("nvcc --version").status != 0) GTEST_SKIP() << "there is no CUDA Toolkit";
  const std::string fatbin = output_of("percudac compile --arch sm_80 --arch sm_90 k.pl");
  EXPECT_THAT(fatbin, StartsWith("\x50\xED\x55\xBA"));
  for (const char* architecture : {"sm_80", "sm_90"}) {
    const std::string cubin =
        output_of(std::string("percudac compile k.pl --emit cubin --arch ") + architecture);
    EXPECT_NE(fatbin.find(cubin), std::string::npos) << architecture;
  }
  EXPECT_EQ(output_of("percudac compile k.pl --arch sm_90,sm_80 -o k.fatbin && cat k.fatbin"), fatbin);
  if (obstacle_to(Engine::Gpu)) return;
  put("load.cu", R"(#include <cstdio>
int main() {
  cudaLibrary_t library;
  cudaKernel_t kernel;
  cudaFuncAttributes found{};
  cudaLibraryLoadFromFile(&library, "k.fatbin", nullptr, nullptr, 0, nullptr, nullptr, 0);
  cudaLibraryGetKernel(&kernel, library, "scale_kernel");
  std::printf("%s", cudaGetErrorName(cudaFuncGetAttributes(&found, kernel)));
})");
  EXPECT_EQ(output_of("nvcc load.cu -o load && ./load"), "cudaSuccess");
}

TEST_F(CompileCommand, KeepsTheOldFileWithoutNvrtc) {
  put("k.ptx", "old");
  EXPECT_THAT(error_of("PERCUDA_NVRTC=./none.so percudac compile k.pl --emit ptx -o k.ptx", 1),
              AllOf(HasSubstr("NVRTC"), HasSubstr("was not found"), HasSubstr("\nhelp: ")));
  EXPECT_EQ(contents("k.ptx"), "old");
}

}  // namespace
}  // namespace percuda::cli
