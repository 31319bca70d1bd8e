#include <gmock/gmock.h>

#include "tests/api/fixtures.hpp"
#include "tests/common/environment.hpp"

namespace percuda::tests {

void OnEngine::SetUp() {
  engine = PERCUDA_ENGINE_INTERP;
  unsetenv("PERCUDA_ENGINE");
}

namespace {

using testing::HasSubstr;

TEST(CppKernel, AMistakeInTheTextHasAPlace) {
  try {
    const Kernel kernel("use v5.36;\nsub f :Kernel(size => 'v') ($v) { $v->[$x] = $nope }",
                        {.file = "typo.pl"});
    kernel(Ints(1));
    FAIL() << "nothing was thrown";
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), PERCUDA_ERROR_UNKNOWN_NAME);
    EXPECT_EQ(error.line(), 2);
    EXPECT_EQ(error.column(), 46);
    EXPECT_THAT(std::string(error.message()), HasSubstr("$nope"));
    EXPECT_THAT(error.what(), testing::StartsWith("typo.pl:2:46: error: "));
  }
}

TEST(CppKernel, GivesItsCudaWithoutAGpu) {
  const Kernel add(kernels, {.name = "add"});
  const Array<std::int16_t> shorts = std::vector<std::int16_t>(1);
  EXPECT_THAT(add.cuda_source(), HasSubstr("__global__"));
  EXPECT_NE(add.cuda_source(shorts, shorts, Ints(1)), add.cuda_source());
}

TEST(CppKernel, PrecisionIsASetting) {
  std::vector<double> third(1);
  const KernelSettings single{
      .name = "divide", .engine = PERCUDA_ENGINE_INTERP, .precision = PERCUDA_PRECISION_SINGLE};
  Kernel(kernels, single)(Ints{1}, 3, third);
  EXPECT_EQ(third[0], static_cast<double>(1.0F / 3));
}

TEST(CppKernel, TheCallChoosesTheEngineOverTheEnvironmentAndTheKernel) {
  const ScopedVariable environment("PERCUDA_ENGINE", "gpu");
  const Kernel set(kernels, {.name = "set", .engine = PERCUDA_ENGINE_GPU});
  EXPECT_EQ(set.run({.engine = PERCUDA_ENGINE_INTERP}, Ints(1), 1), PERCUDA_ENGINE_INTERP);
}

TEST(CppKernel, TheGpuEngineSaysWhatIsMissing) {
  const ScopedVariable no_driver("PERCUDA_CUDA_DRIVER", "/nowhere/libcuda.so.1");
  const Kernel set(kernels, {.name = "set"});
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_UNAVAILABLE, "NVIDIA driver was not found",
                         [&] { set.run({.engine = PERCUDA_ENGINE_GPU}, Ints(1), 1); }));
}

}  // namespace
}  // namespace percuda::tests
