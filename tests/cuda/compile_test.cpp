#include "runtime/cuda/compile.hpp"

#include <gmock/gmock.h>

#include <filesystem>

#include "tests/cuda/fake_fixtures.hpp"

namespace percuda::cuda {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* elf_magic = "\177ELF";
constexpr const char* division_kernel = R"(
  extern "C" __global__ void divide(float* values, __int128* wide) {
    if constexpr (true) values[0] = sqrtf(values[1] / values[2]);
    *wide *= 3;
  })";

class Nvrtc : public WithNvrtc {
 protected:
  std::vector<std::filesystem::path> entries() const {
    return {std::filesystem::directory_iterator(folder.path()), {}};
  }

  tests::ScratchFolder folder;
  tests::ScopedVariable cache{"PERCUDA_CACHE", folder.path()};
};

TEST_F(Nvrtc, MakesACubinOrPtx) {
  EXPECT_GE(describe_nvrtc().major, 12);
  EXPECT_THAT(compile(division_kernel, {}), StartsWith(elf_magic));
  const std::string ptx = compile(division_kernel, {.architecture = 80, .output = Output::Ptx});
  EXPECT_THAT(ptx, HasSubstr(".target sm_80"));
  EXPECT_THAT(ptx, HasSubstr(".loc"));
  EXPECT_EQ(ptx.find('\0'), std::string::npos);
}

TEST_F(Nvrtc, KeepsIeeeDivisionEvenWhenFast) {
  const std::string ptx = compile(division_kernel, {.fast = true, .output = Output::Ptx});
  EXPECT_THAT(ptx, HasSubstr("div.rn.f32"));
  EXPECT_THAT(ptx, HasSubstr("sqrt.rn.f32"));
}

TEST_F(Nvrtc, ItsLogBecomesTheError) {
  EXPECT_TRUE(fails_with(Code::Internal, "kernel.cu(2): error: identifier \"oops\" is undefined",
                         [] { compile("\n__global__ void kernel() { oops; }", {}); }));
}

TEST_F(Nvrtc, NamesTheArchitecturesThatItKnows) {
  const auto compile_for_sm_99 = [] { compile(division_kernel, {.architecture = 99}); };
  EXPECT_TRUE(fails_with(Code::Option, "cannot compile for sm_99", compile_for_sm_99));
  EXPECT_TRUE(fails_with(Code::Option, " sm_90", compile_for_sm_99));
  EXPECT_TRUE(fails_with(Code::Unavailable, "cannot compile for sm_20",
                         [] { compile(division_kernel, {.architecture = 20, .output = Output::Loadable}); }));
}

TEST_F(Nvrtc, ACardThatItDoesNotKnowGetsPtx) {
  build_module(device(), division_kernel, false);
  EXPECT_THAT(fake::controls().last_image, StartsWith(elf_magic));
  build_module(Device::get(1), division_kernel, false);
  EXPECT_THAT(fake::controls().last_image, HasSubstr(".entry divide"));
}

TEST_F(Nvrtc, AnOlderDriverIsNamedBeforeItFailsToLoad) {
  const NvrtcDescription nvrtc = describe_nvrtc();
  const tests::ScopedVariable only_this("PERCUDA_NVRTC", nvrtc.path);
  fake::controls().version = 1000 * (nvrtc.major - 1) + 80;
  EXPECT_TRUE(fails_with(Code::Unavailable, ".8, and cannot load what NVRTC",
                         [] { build_module(device(), division_kernel, false); }));
  if (nvrtc.path.ends_with(".so.13")) {
    EXPECT_TRUE(
        fails_with(Code::Unavailable, "cannot serve an sm_90 with a driver for CUDA 12", require_nvrtc));
  }
}

TEST_F(Nvrtc, TooManyParametersAreNoBug) {
  EXPECT_TRUE(
      fails_with(Code::NotSupported, "more parameters and outer variables than a CUDA launch has room for",
                 [] { compile("struct Many { char bytes[40000]; }; __global__ void kernel(Many) {}", {}); }));
}

TEST_F(Nvrtc, TheCacheTellsCodeOptionsAndToolchainsApart) {
  build_module(device(), division_kernel, false);
  build_module(device(), division_kernel, false);
  EXPECT_EQ(entries().size(), 1U);
  build_module(device(), division_kernel, true);
  build_module(device(), "__global__ void other() {}", false);
  const tests::ScratchFolder elsewhere;
  std::filesystem::create_symlink(describe_nvrtc().path, elsewhere.path() + "/libnvrtc.so");
  const tests::ScopedVariable moved("PERCUDA_NVRTC", elsewhere.path() + "/libnvrtc.so");
  build_module(device(), division_kernel, false);
  EXPECT_EQ(entries().size(), 4U);
}

TEST_F(Nvrtc, ADamagedEntryOnlyCostsACompile) {
  build_module(device(), division_kernel, false);
  const std::filesystem::path entry = entries().at(0);
  const std::uintmax_t size = std::filesystem::file_size(entry);
  std::filesystem::resize_file(entry, size / 2);
  build_module(device(), division_kernel, false);
  EXPECT_EQ(std::filesystem::file_size(entry), size);
}

TEST(NoNvrtc, SaysHowToGetIt) {
  const tests::ScopedVariable missing("PERCUDA_NVRTC", "/nowhere/libnvrtc.so");
  const auto try_to_compile = [] { compile(division_kernel, {}); };
  EXPECT_TRUE(
      fails_with(Code::Unavailable, "was not found (PERCUDA_NVRTC is /nowhere/libnvrtc.so", try_to_compile));
  EXPECT_TRUE(fails_with(Code::Unavailable, "install the CUDA Toolkit", try_to_compile));
}

}  // namespace
}  // namespace percuda::cuda
