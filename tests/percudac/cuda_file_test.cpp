#include "runtime/cuda/compile.hpp"
#include "runtime/jit/jit.hpp"
#include "src/percudac/engines.hpp"
#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

class CudaFiles : public InFolder {
 protected:
  void SetUp() override {
    if (const std::string error = error_from(cuda::require_nvrtc); error != "no error") GTEST_SKIP() << error;
    if (const auto obstacle = jit::why_unavailable()) GTEST_SKIP() << obstacle->message;
    put_kernel(scale_kernel);
    put("k.cu", R"(extern "C" __global__ void scale(int n, const float* in, float* out, float factor) {
  if (threadIdx.x < n) out[threadIdx.x] = in[threadIdx.x] * factor;
})");
  }
};

class CudaFilesOnGpu : public CudaFiles {
 protected:
  void SetUp() override {
    if (const auto obstacle = obstacle_to(Engine::Gpu)) return tests::skip_for_want_of_gpu(obstacle->message);
    CudaFiles::SetUp();
  }
};

TEST_F(CudaFiles, AreCheckedWithNoGpu) {
  put("bad.cu", "__global__ void k() {\n  oops;\n}\n");
  const std::string run = "PERCUDA_CUDA_DRIVER=./none.so percudac run ";
  EXPECT_THAT(error_of(run + "bad.cu --grid 1 --block 1", 1),
              StartsWith("bad.cu:2:3: error: the CUDA does not compile"));
  EXPECT_THAT(error_of(run + "k.cu", 2), HasSubstr("needs --grid and --block"));
  EXPECT_THAT(error_of(run + "k.pl --block 4", 2), HasSubstr("are for hand-written CUDA"));
  EXPECT_THAT(error_of("percudac explain k.cu", 2), HasSubstr("this command takes a Perl file"));
  const std::string launch = run + "k.cu --grid 1 --block 32 ";
  EXPECT_THAT(error_of(launch + "2 iota:2 zeros:2", 2),
              HasSubstr("missing argument 'factor' of kernel 'scale'"));
  EXPECT_THAT(error_of(launch + "2 in:d=iota:2 zeros:2 1", 1), HasSubstr("takes an array of type 'f'"));
  EXPECT_THAT(error_of(launch + "2 iota:2 zeros:2 1", 1), HasSubstr("the NVIDIA driver was not found"));
}

TEST_F(CudaFilesOnGpu, RunAndCompare) {
  EXPECT_EQ(output_of("percudac run k.cu n=3 in=iota:3 out=zeros:3 factor=0.5 --grid 1 --block 32"),
            "{\"out\":[0,0.5,1]}\n");
  const std::string compare =
      "percudac compare k.pl --against k.cu in=iota:3 out=zeros:3 factor=0.5 --grid 1 --block 32 ";
  EXPECT_THAT(output_of(compare + "n=3"), AllOf(HasSubstr("\nk.cu "), HasSubstr("the engines agree")));
  const Finished short_of_one = shell(compare + "n=2");
  EXPECT_EQ(short_of_one.status, 1);
  EXPECT_THAT(short_of_one.out, HasSubstr("out[2] is 0, not 1"));
}

TEST_F(CudaFilesOnGpu, RunCompiled) {
  if (shell("nvcc -arch=native -ptx k.cu && nvcc -arch=native -cubin k.cu").status != 0)
    GTEST_SKIP() << "needs nvcc";
  const std::string launch = " p2:f=iota:3 p3:f=zeros:3 --grid 1 --block 32 --save p2=in.npy ";
  EXPECT_EQ(output_of("percudac run k.ptx" + launch + "3 2"), "{\"p3\":[0,2,4]}\n");
  EXPECT_EQ(output_of("percudac run k.cubin" + launch + "p1:i=3 p4:f=2"), "{\"p3\":[0,2,4]}\n");
}

}  // namespace
}  // namespace percuda::cli
