// Hand-written CUDA on the fake driver. tests/perl/cuda.t runs kernels on a real one.

#include <gmock/gmock.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "runtime/array/generate.hpp"
#include "runtime/handwritten/program.hpp"
#include "runtime/handwritten/source.hpp"
#include "runtime/jit/jit.hpp"
#include "tests/cuda/fake_fixtures.hpp"

namespace percuda::cuda {
namespace {

using handwritten::Program;
using runtime::Argument;
using testing::ElementsAre;

constexpr const char* scale_text =
    R"(extern "C" __global__ void scale(const float* in, float* out, int n, double by) {
  if (threadIdx.x < n) out[threadIdx.x] = in[threadIdx.x] * by;
})";

class Handwritten : public WithNvrtc {
 protected:
  void SetUp() override {
    WithNvrtc::SetUp();
    if (IsSkipped()) return;
    if (const auto obstacle = jit::why_unavailable()) GTEST_SKIP() << obstacle->message;
  }
};

std::vector<std::string> heads_in(const Program& program) {
  std::vector<std::string> heads;
  for (const handwritten::Kernel& kernel : program.kernels()) heads.push_back(head_of(kernel));
  return heads;
}

Argument whole(Int128 value) { return Scalar{Number::integer(value)}; }
Argument floats(std::int64_t count = 4) { return runtime::iota(Storage::F32, {count}); }

template <class Value>
Value parameter_at(void** parameters, int index) {
  Value value{};
  std::memcpy(&value, parameters[index], sizeof value);
  return value;
}

TEST_F(Handwritten, ReadsSignaturesAsPeopleWriteThem) {
  const tests::ScratchFolder folder;
  std::ofstream(folder.path() + "/real.h") << "typedef double real;\n";
  const Program program(folder.path() + "/k.cu", R"(#include <stdint.h>
#include <stdio.h>
#include <cuda_fp16.h>
#include <cuda/std/cstdint>
#include "real.h"
#define KERNEL(name) extern "C" __global__ void __launch_bounds__(64) name
enum Mode : short { Quick };
struct Pair { float first, second; };
KERNEL(by_macro)(const real* __restrict__ in, uint8_t out[], size_t n, Mode mode, bool);
KERNEL(by_macro)(const real* __restrict__ in, uint8_t out[], size_t n, Mode mode, bool) { printf("%d", mode); }
extern "C" { __global__ void odd(float4* vectors, const half* halves, float (*rows)[8], void* any, Pair pair) {} }
using Hidden = cuda::std::uint64_t;
extern "C" __global__ void unresolved(Hidden* hidden, cuda::std::int8_t small, float plain) {}
namespace image { static __global__ void blur(unsigned* pixels) {} }
template <class T, int N> __global__ void fill(T* data, T value) {}
template __global__ void fill<short, 2>(short*, short);
__global__ void twice(int* ints) {}
__global__ void twice(const float* floats, Pair pair) {}
__device__ __noinline__ int helper(int x) { return x; }
)",
                        0);
  EXPECT_THAT(
      heads_in(program),
      ElementsAre("by_macro(const double* in, unsigned char* out, unsigned long n, short mode, bool p5)",
                  "fill<short, 2>(short* data, short value)", "image::blur(unsigned int* pixels)",
                  "odd(float4* vectors, const __half* halves, float* rows, void* any, Pair pair)",
                  "twice(const float* floats, Pair pair)", "twice(int* ints)",
                  "unresolved(<8 bytes> hidden, <1 byte> small, float plain)"));
  EXPECT_EQ(program.kernel("odd").parameters[0].storage, Storage::F32);
  EXPECT_EQ(program.kernel("twice(int*)").parameters.size(), 1U);
  EXPECT_TRUE(fails_with(Code::UnknownName, "did you mean 'by_macro'?", [&] { program.kernel("by_macr"); }));
  EXPECT_TRUE(fails_with(Code::UnknownName, "has several kernels", [&] { program.kernel(""); }));
}

TEST_F(Handwritten, ReadsWhatPtxAndCubinsSay) {
  const std::string text = std::string(scale_text) + "\n__global__ void typed(const short* in, float by) {}";
  const std::string ptx = handwritten::compile_source("/* .entry k.cu", text, 90, Output::Ptx);
  const std::string cubin = handwritten::compile_source("k.cu", text, 90, Output::Cubin);
  EXPECT_THAT(heads_in({"k.ptx", ptx, 0}),
              ElementsAre("scale(<8 bytes> p1, <8 bytes> p2, <4 bytes> p3, double p4)",
                          "typed(const short* p1, float p2)"));
  Program compiled("k.cubin", cubin, 0);
  EXPECT_THAT(heads_in(compiled), ElementsAre("scale(<8 bytes> p1, <8 bytes> p2, <4 bytes> p3, <8 bytes> p4)",
                                              "typed(const short* p1, float p2)"));
  const std::vector<Argument> unpacked{floats(), floats(), whole(4), whole(2)};
  EXPECT_TRUE(fails_with(Code::Type, "`p3`, takes a packed string of 4 bytes, but got the number 4",
                         [&] { compiled.launch(compiled.kernel("scale"), {}, unpacked); }));
  for (const std::size_t size : {std::size_t{20}, cubin.size() / 2, cubin.size() - 1}) {
    EXPECT_TRUE(fails_with(Code::Data, "cut short", [&] { Program("k.cubin", cubin.substr(0, size), 0); }))
        << size;
  }
}

TEST_F(Handwritten, PlacesACompileError) {
  const auto rejects = [](const char* text, std::string_view words) {
    return fails_with(Code::Syntax, words, [&] { Program("my (1).cu", text, 0); });
  };
  EXPECT_TRUE(
      rejects("__global__ void k(int* out) {\n    *out = missing;\n}",
              "my (1).cu:2:12: error: the CUDA does not compile: identifier \"missing\" is undefined\n"
              "    2 |     *out = missing;\n"));
  EXPECT_TRUE(rejects("int main() { return 0; }", "put host code between `#ifndef __CUDACC_RTC__`"));
  EXPECT_TRUE(rejects("#include <vector>", "not those of the host's C++ library"));
  EXPECT_TRUE(fails_with(Code::UnknownName, "k.cu has no kernel", [] { Program("k.cu", "", 0); }));
}

TEST_F(Handwritten, HasTheUsualLimitsAndMathematics) {
  const Program bare("bare.cu",
                     "__global__ void bare(float* out) { *out = *out < INT_MAX ? M_PI_2 : INFINITY; }", 0);
  EXPECT_EQ(bare.kernels().size(), 1U);
  const Program program("k.cu", R"(#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <cuda/std/limits>
template <class T> using Ours = std::numeric_limits<T>;
template <class T, class Theirs = cuda::std::numeric_limits<T>>
constexpr bool agree = Ours<T>::max() == Theirs::max() && Ours<T>::min() == Theirs::min() &&
                       Ours<T>::lowest() == Theirs::lowest() && Ours<T>::epsilon() == Theirs::epsilon() &&
                       Ours<T>::digits == Theirs::digits && Ours<T>::infinity() == Theirs::infinity();
static_assert(agree<bool> && agree<char> && agree<std::uint8_t> && agree<short> && agree<int> && agree<unsigned> &&
              agree<std::int64_t> && agree<std::size_t> && agree<float> && agree<double>);
static_assert(INT64_MIN == Ours<long>::min() && UINT32_MAX == Ours<unsigned>::max() && SIZE_MAX == ULONG_MAX);
__global__ void use(float* out) {
  static_assert(sizeof(std::sqrt(*out)) == sizeof(float) && sizeof(std::abs(1.0)) == sizeof(double));
  *out = std::isnan(*out) ? NAN : std::pow(std::fabs(*out), 2) + std::fmax(*out, FLT_MIN) + std::expf(HUGE_VALF);
})",
                        0);
  EXPECT_EQ(program.kernels().size(), 1U);
}

TEST_F(Handwritten, FindsTheToolkitsHeadersThroughALinkAsCondaMakes) {
  const tests::ScratchFolder prefix;
  const std::filesystem::path nvrtc = describe_nvrtc().path;
  const std::filesystem::path folder = prefix.path() + "/lib";
  create_directory(folder);
  create_symlink(nvrtc, folder / nvrtc.filename());
  const tests::ScopedVariable linked("PERCUDA_NVRTC", folder / nvrtc.filename());
  EXPECT_EQ(Program("k.cu", "#include <cuda_fp16.h>\n__global__ void halves(half*) {}", 0).kernels().size(),
            1U);
}

TEST_F(Handwritten, ConvertsArgumentsAndLeavesAConstArrayOnTheHost) {
  Program program("k.cu", scale_text, 0);
  fake::controls().kernel = [](void** parameters) {
    EXPECT_EQ(parameter_at<int>(parameters, 2), -4);
    parameter_at<float*>(parameters, 1)[0] =
        parameter_at<float*>(parameters, 0)[3] * parameter_at<double>(parameters, 3);
  };
  const auto in = runtime::iota(Storage::F32, {4});
  const auto out =
      std::make_shared<runtime::UntypedArray>(runtime::UntypedArray{runtime::iota(Storage::I64, {4})});
  program.launch(program.kernel(""), {}, std::vector<Argument>{in, out, runtime::Text{"-4"}, whole(5)});
  in->on_host(runtime::Access::Read);
  EXPECT_EQ(downloads(), 0);
  EXPECT_EQ(
      load_element(out->values->storage(), out->values->on_host(runtime::Access::Read).data(), 0).as_double(),
      15);
  EXPECT_EQ(downloads(), 1);
}

TEST_F(Handwritten, RefusesAWrongLaunch) {
  struct Case {
    handwritten::Launch how;
    std::vector<Argument> arguments;
    Code code;
    const char* words;
  };
  const Argument one = whole(1);
  const std::vector<Argument> right{floats(), floats(), one, one};
  Program program("k.cu", scale_text, 0);
  fake::controls().most_threads = 512;
  for (const Case& wrong : std::vector<Case>{
           {{}, {floats()}, Code::Argument, "Too few arguments for scale (got 1; expected 4)"},
           {{},
            {one, one, one, one, one},
            Code::Argument,
            "declared as scale(const float* in, float* out, int n, double by)"},
           {{},
            {runtime::iota(Storage::F64, {4}), floats(), one, one},
            Code::Type,
            "argument 1 of scale, `in`, takes an array of type 'f', but got one of type 'd'"},
           {{},
            {floats(), floats(), floats(), one},
            Code::Type,
            "`n`, takes a whole number, but got an array"},
           {{},
            {floats(), floats(), Scalar{Number::fraction(2.5)}, one},
            Code::Type,
            "takes a whole number, but got 2.5"},
           {{}, {floats(), floats(), whole(1LL << 31), one}, Code::DoesNotFit, "2147483648 does not fit"},
           {{}, {floats(), floats(), one, Scalar{}}, Code::Type, "`by`, takes a number, but got undef"},
           {{}, {runtime::Text{"abc"}, floats(), one, one}, Code::Type, "but got the string 'abc'"},
           {{}, {whole(4), floats(), one, one}, Code::Argument, "4 is no address on GPU 0"},
           {{}, {floats(), floats(0), one, one}, Code::Argument, "`out`, got an empty array"},
           {{.block = {64, 32, 1}}, right, Code::Option, "it has 2048 threads, and CUDA allows 1024"},
           {{.block = {1, 1, 65}}, right, Code::Option, "the block is too large: it has 65 along z"},
           {{.block = {513, 1, 1}}, right, Code::Option, "it has 513 threads, and scale can have 512"},
           {{.block = {0, 1, 1}}, right, Code::Option, "the block has no threads"},
           {{.grid = {1, 65536, 1}}, right, Code::Option, "the grid is too large: it has 65536 along y"},
           {{.shared_bytes = 227 << 10},
            right,
            Code::Option,
            "too much shared memory: the launch asks for 232448 bytes"},
       }) {
    EXPECT_TRUE(fails_with(wrong.code, wrong.words, [&] {
      program.launch(program.kernel("scale"), wrong.how, wrong.arguments);
    })) << wrong.words;
  }
  EXPECT_EQ(calls_to("cuLaunchKernel"), 0);

  program.launch(program.kernel("scale"), {.shared_bytes = 100 << 10}, right);
  EXPECT_EQ(calls_to("cuFuncSetAttribute"), 1);
  fake::controls().failures["cuStreamSynchronize"] = api::Result::IllegalAddress;
  EXPECT_TRUE(fails_with(Code::Device, "so the CUDA context is lost\nnote: this happened while it ran scale(",
                         [&] { program.launch(program.kernel("scale"), {}, right); }));
}

}  // namespace
}  // namespace percuda::cuda
