// CUDA text that needs each hard part of the translation, held against the same arithmetic on the host.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <random>
#include <vector>

#include "runtime/array/array.hpp"
#include "runtime/collective/device_code.hpp"
#include "runtime/opencl/translation.hpp"
#include "tests/opencl/fixtures.hpp"

namespace percuda::opencl {
namespace {

using Word = std::uint64_t;
using Words = std::vector<Word>;
using Wide = __int128;

// Each thread runs `body` with two words of the input as `a` and `b`, and `out` as its own results.
Words run(const std::string& body, const Words& input, std::size_t results) {
  devices::Device& device = open_device(0);
  const auto module = device.build({fmt::format(R"(
    using Word = unsigned long long;
    using Wide = __int128;
    __device__ inline double real(Word bits) {{ return __builtin_bit_cast(double, bits); }}
    __device__ inline Word bits(double real) {{ return __builtin_bit_cast(Word, real); }}
    extern "C" __global__ void test(const Word* in, Word* out) {{
      const Word a = in[2 * blockIdx.x], b = in[2 * blockIdx.x + 1];
      out += {} * blockIdx.x;
      {}
    }})",
                                                results, body)});
  runtime::Array in(Storage::U64, {std::ssize(input)});
  std::ranges::copy(std::as_bytes(std::span(input)), in.on_host(runtime::Access::Write).begin());
  Words output(input.size() / 2 * results);
  runtime::Array out(Storage::U64, {std::ssize(output)});
  module->entry("test")->launch_with({{static_cast<unsigned>(input.size() / 2)}, {1}},
                                     in.on_device(device, runtime::Access::Read),
                                     out.on_device(device, runtime::Access::Write));
  std::ranges::copy(out.on_host(runtime::Access::Read), std::as_writable_bytes(std::span(output)).begin());
  return output;
}

// The same text is compiled here as C++.
#define EXPECT_AS_ON_HOST(input, results, ...)                                          \
  do {                                                                                  \
    const Words found = run(#__VA_ARGS__, input, results);                              \
    for (std::size_t at = 0; at < (input).size() / 2; ++at) {                           \
      const Word a = (input)[2 * at];                                                   \
      const Word b = (input)[2 * at + 1];                                               \
      Words out(results);                                                               \
      __VA_ARGS__;                                                                      \
      ASSERT_EQ(Words(&found[at * (results)], &found[at * (results)] + (results)), out) \
          << std::hex << a << " and " << b;                                             \
    }                                                                                   \
  } while (false)

double real(Word word) { return std::bit_cast<double>(word); }
Word bits(double value) { return std::bit_cast<Word>(value); }

// All pairs of the corners, and then random ones of all lengths.
Words pairs_of(const Words& corners) {
  Words words;
  for (const Word one : corners) {
    for (const Word other : corners) words.insert(words.end(), {one, other});
  }
  std::mt19937_64 random(1);
  for (int count = 0; count < 3000; ++count) {
    const Word one = random();
    words.insert(words.end(), {one, random(), one >> count % 64, one ^ random() >> count % 64});
  }
  return words;
}

TEST_F(OnOpenCl, ComputesWithWideAndNarrowIntegers) {
  const Words input = pairs_of({0, 1, 63, 64, 127, ~Word{0}, Word{1} << 63, (Word{1} << 63) - 1});
  EXPECT_AS_ON_HOST(input, 14, {
    const Wide x = Wide(static_cast<long long>(a)) * (b >> 2);
    const Wide y = Wide(static_cast<long long>(b | 1)) * (a % 5 + 1);
    out[0] = x >> 64;
    out[1] = (x + y) >> b % 128;
    out[2] = static_cast<unsigned __int128>(x - y) << a % 128 >> 61;
    out[3] = x / y >> 3;
    out[4] = x % y >> 3;
    out[5] = (x < y) + 2 * (static_cast<unsigned __int128>(x) < static_cast<unsigned __int128>(y));
    out[6] = (x < 0 ? -x : x) >> 60;
    out[7] = static_cast<unsigned __int128>(a) * b >> 64 != 0;
    out[8] = static_cast<signed char>(a) >> b % 8;
    out[9] = static_cast<unsigned short>(a) / (static_cast<unsigned short>(b) | 1);
    out[10] = a << 13 | a >> 51;
    out[11] = __builtin_bswap32(a) + __builtin_ctzll(b | 1ULL << 63) + __builtin_clz(a | 1);
    out[12] = a > b ? a - b : 0;
    out[13] = a + b < a ? ~0ULL : a + b;
  });
}

TEST_F(OnOpenCl, FollowsAPointerIntoAnyKindOfMemory) {
  const std::string body = R"(
    static const Word table[] = {10, 20, 30};
    __shared__ Word shared[3];
    Word own[3];
    for (int at = 0; at < 3; ++at) shared[at] = 40 + at, own[at] = 50 + at;
    Word* const targets[] = {out + 1, shared, own};
    targets[a % 3][b] += 100;
    out[0] = (a == 3 ? table : targets[a])[b];)";
  EXPECT_THAT(run(body, {0, 0, 1, 1, 2, 2, 3, 0}, 2),
              testing::ElementsAre(100, 100, 141, 0, 152, 0, 10, 100));
}

TEST_F(OnOpenCl, HasBesselFunctions) {
  Words input;
  for (int step = 0; step < 400; ++step) input.insert(input.end(), {bits(0.1 + step * 0.17), 0});
  for (const double x : {1e-300, 1e-12, 1e-9, 1e-3, 1e4, 1e300}) input.insert(input.end(), {bits(x), 0});
  const Words found =
      run("const double x = real(a);"
          "out[0] = bits(j0(-x)), out[1] = bits(j1(-x)), out[2] = bits(y0(x)), out[3] = bits(y1(x));",
          input, 4);
  for (std::size_t at = 0; at < found.size(); ++at) {
    const double x = real(input[at / 4 * 2]);
    const double wanted = std::array{::j0(-x), ::j1(-x), ::y0(x), ::y1(x)}[at % 4];
    ASSERT_NEAR(real(found[at]), wanted, 2e-15 * std::max(1.0, std::fabs(wanted))) << at % 4 << " of " << x;
  }
}

// They run only where there are warps, but a construct that has no spelling shows without such a device.
TEST(Translation, SpellsTheCollectivesForWarps) {
  if (const auto why = runtime::why_unavailable(Engine::Cpu)) GTEST_SKIP() << why->message;
  for (const std::string& code :
       {collective::scan_code(Storage::I32, false), collective::sort_code(8, 4),
        collective::ordered_sum_code({Storage::F64, Storage::F64, Storage::F32, true}),
        collective::segmented_fold_code(Storage::F32, false, pc::ordered::Operation::Sum)}) {
    const jit::OpenClProgram program = translate({code}, {.architecture = 90, .has_warps = true});
    EXPECT_THAT(program.text, testing::HasSubstr("shfl.sync"));
    EXPECT_FALSE(program.kernels.empty());
  }
}

TEST(WithoutDoubles, SoftwareRoundsAsHardwareDoes) {
  with_variable("PERCUDA_OPENCL_WITHOUT", "doubles", [] {
    ASSERT_FALSE(open_device(0).properties().has_doubles);
    const Words input = pairs_of({0, 1, bits(-0.0), bits(1), bits(-1), bits(3), bits(0x1p-53),
                                  bits(0x1p-1022), bits(0x1p-150), bits(0x1.ffffffp127),
                                  bits(0x1.fffffffffffffp1023), bits(INFINITY), bits(-INFINITY), bits(NAN)});
    EXPECT_AS_ON_HOST(input, 10, {
      const auto plain = [](double value) { return value == value ? bits(value) : 1; };
      const double x = real(a);
      const double y = real(b);
      out[0] = plain(x + y);
      out[1] = plain(x - y);
      out[2] = plain(x * y);
      out[3] = plain(x / y);
      out[4] = (x < y) + 2 * (x == y) + 4 * !(x >= y);
      out[5] = plain(static_cast<float>(x));
      out[6] = bits(static_cast<double>(a));
      out[7] = bits(static_cast<double>(static_cast<long long>(b)));
      out[8] = fabs(x) < 0x1p63 ? static_cast<long long>(x) : 0;
      out[9] = plain(trunc(y));
    });
  });
}

}  // namespace
}  // namespace percuda::opencl
