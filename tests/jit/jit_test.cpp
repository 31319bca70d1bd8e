#include "runtime/jit/jit.hpp"

#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>
#include <utility>
#include <vector>

#include "tests/common/environment.hpp"
#include "tests/common/errors.hpp"

namespace percuda::jit {
namespace {

using Problem = percuda::Code;
using tests::fails_with;
using tests::ScopedVariable;

std::string returning(const std::string& expression) {
  return "extern \"C\" int answer() { return " + expression + "; }\n";
}

int answer_of(const std::string& text) { return build(text).function<int()>("answer")(); }

std::string contents_of(const std::string& path) {
  std::string text;
  std::getline(std::ifstream(path), text, '\0');
  return text;
}

auto files_in(const std::string& folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

TEST(Availability, IsThatOfTheBuild) {
  const std::optional<Diagnostic> reason = why_unavailable();
  ASSERT_EQ(!reason, PERCUDA_HAS_LLVM);
  if (reason) {
    EXPECT_TRUE(fails_with(Problem::Unavailable, "llvm-VERSION-dev", [] { build(""); }));
  }
}

class Jit : public testing::Test {
 protected:
  void SetUp() override {
    if (const auto reason = why_unavailable()) GTEST_SKIP() << reason->message;
  }

  // Runs a condition in a process that has not loaded LLVM, and that must print nothing.
  static void expect_in_fresh_process(const std::function<bool()>& condition) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(_exit(condition() ? 0 : 1), testing::ExitedWithCode(0), "^$");
  }

 private:
  ScopedVariable host_{"PERCUDA_CPU", std::nullopt};
};

TEST_F(Jit, RunsTemplatesOnVectors) {
  const Code code = build(R"(
    template <class T> using Lanes = T __attribute__((ext_vector_type(16)));
    template <class T> requires(sizeof(T) > 4) T larger(T a, T b) { return a > b ? a : b; }
    template <class T> Lanes<T> load(const T* values) {
      Lanes<T> lanes;
      __builtin_memcpy(&lanes, values, sizeof lanes);
      return lanes;
    }
    extern "C" void clamp(double* values, double least) {
      const auto lanes = larger<Lanes<double>>(load(values), least);
      __builtin_memcpy(values, &lanes, sizeof lanes);
    }
    extern "C" long total(const long* values) { return __builtin_reduce_add(load(values)); })");
  std::array<double, 16> values{1, 9, -4};
  code.function<void(double*, double)>("clamp")(values.data(), 2);
  EXPECT_THAT(values, testing::ElementsAre(2, 9, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2));
  const std::array<long, 16> counts{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
  EXPECT_EQ(code.function<long(const long*)>("total")(counts.data()), 136);
}

TEST_F(Jit, FindsLibmAndTheCompilersHelpers) {
  const Code code = build(R"(
    extern "C" double wave(double x) { return __builtin_sin(x) + __builtin_fmod(x, 0.5); }
    extern "C" long modular(long a, long b, long m) { return (__int128)a * b % m; }
    extern "C" double product(long a, long b) { return (double)((__int128)a * b); }
    extern "C" void copy(char* to, const char* from, long n) { __builtin_memcpy(to, from, n); }
    struct Wide { long parts[4]; };
    Wide shared{{1, 2, 3, 4}};
    extern "C" long last() { Wide seen; __atomic_load(&shared, &seen, __ATOMIC_SEQ_CST); return seen.parts[3]; }
  )");
  EXPECT_DOUBLE_EQ(code.function<double(double)>("wave")(1.25), std::sin(1.25) + 0.25);
  EXPECT_EQ(code.function<long(long, long, long)>("modular")(1L << 62, 1L << 62, 1000), 216);
  EXPECT_EQ(code.function<double(long, long)>("product")(1L << 62, 4), 0x1p64);
  std::string text = "....";
  code.function<void(char*, const char*, long)>("copy")(text.data(), "abc", 3);
  EXPECT_EQ(text, "abc.");
  EXPECT_EQ(code.function<long()>("last")(), 4);
}

TEST_F(Jit, LinksTablesPointersAndVariables) {
  const Code code = build(R"(
    extern "C" double cos(double);
    extern "C" char** environ;
    static double twice(double x) { return 2 * x; }
    double (*functions[])(double) = {cos, twice};
    alignas(256) long counts[5000];
    extern "C" double call(int which, double x) { return functions[which](x) + ++counts[4999]; }
    extern "C" long misalignment() { long* volatile start = counts; return (long)start % 256; }
    extern "C" char** environment() { return environ; }
    extern "C" const char* name(int n) {
      switch (n) { case 0: return "zero"; case 1: return "one"; case 2: return "two"; case 3: return "three"; }
      return "many";
    })");
  EXPECT_EQ(code.function<double(int, double)>("call")(0, 0), 2);
  EXPECT_EQ(code.function<double(int, double)>("call")(1, 4), 10);
  EXPECT_EQ(code.function<long()>("misalignment")(), 0);
  EXPECT_EQ(code.function<char**()>("environment")(), environ);
  EXPECT_STREQ(code.function<const char*(int)>("name")(2), "two");
  EXPECT_STREQ(code.function<const char*(int)>("name")(9), "many");
}

TEST_F(Jit, FusesOnlyUnderThePragma) {
  const Code code = build(R"(
    extern "C" double plain(double a, double b, double c) { return a * b + c; }
    extern "C" double fused(double a, double b, double c) {
      #pragma clang fp contract(fast)
      return a * b + c;
    }
    extern "C" bool can_fuse() {
    #if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
      return true;
    #endif
      return false;
    })");
  const auto residue = [&](const char* name) {
    return code.function<double(double, double, double)>(name)(1 + 0x1p-30, 1 - 0x1p-30, -1);
  };
  EXPECT_EQ(residue("plain"), 0);
  EXPECT_EQ(residue("fused"), code.function<bool()>("can_fuse")() ? -0x1p-60 : 0);
}

TEST_F(Jit, KeepsInfinitiesAndLeavesErrnoAlone) {
  const Code code = build(R"(
    extern "C" double difference(double x) { return x - x; }
    extern "C" double root(double x) { return __builtin_sqrt(x); })");
  EXPECT_TRUE(std::isnan(code.function<double(double)>("difference")(INFINITY)));
  const auto root = code.function<double(double)>("root");
  errno = 0;
  const double result = root(-1);
  EXPECT_EQ(errno, 0);
  EXPECT_TRUE(std::isnan(result));
}

TEST_F(Jit, ReportsEachStagesErrorsAndGoesOn) {
  expect_in_fresh_process([] {
    const std::vector<std::pair<std::string, const char*>> cases{
        {"\n" + returning("nothing"), "kernel.cpp:2:34: error: use of undeclared identifier 'nothing'"},
        {"#include <stddef.h>", "'stddef.h' file not found"},
        {"void f() { asm(\"no_such_instruction\"); }", "no_such_instruction"},
        {"extern \"C\" int no_such_function();" + returning("no_such_function()"), "no_such_function"},
        {"extern \"C\" int rand(); int drawn = rand();", "needs an initialiser"},
        // LLVM takes another processor's instruction for fatal.
        {"void fence() asm(\"llvm.nvvm.membar.gl\"); void f() { fence(); }", "Cannot select"},
    };
    for (const auto& [text, words] : cases) {
      const auto result = fails_with(Problem::Internal, words, [&source = text] { build(source); });
      if (!result) std::fputs(result.message(), stderr);
    }
    return answer_of(returning("7")) == 7;
  });
}

TEST_F(Jit, NamesAFunctionThatIsMissing) {
  EXPECT_TRUE(fails_with(Problem::Internal, "no function 'question'",
                         [] { build(returning("1")).function<int()>("question"); }));
}

TEST_F(Jit, KeepsCodeMappedAsLongAsItsOwner) {
  std::optional<Code> first = build(returning("1"));
  const auto answer = first->function<int()>("answer");
  std::optional<Code> owner = std::exchange(first, std::nullopt);
  EXPECT_EQ(answer_of(returning("2")), 2);
  EXPECT_EQ(answer(), 1);

  auto* const page =
      reinterpret_cast<char*>(answer) - reinterpret_cast<std::uintptr_t>(answer) % getpagesize();
  EXPECT_EQ(msync(page, 1, MS_ASYNC), 0);
  owner.reset();
  EXPECT_EQ(msync(page, 1, MS_ASYNC), -1);
}

TEST_F(Jit, TakesTheSameTextFromTheCache) {
  const tests::ScratchFolder folder;
  const ScopedVariable cache("PERCUDA_CACHE", folder.path());
  // Each compile of this gives different code.
  const std::string text = "extern \"C\" const char* compiled() { return __TIME__; }";
  const auto time_compiled = [&] { return std::string(build(text).function<const char*()>("compiled")()); };
  const std::string first = time_compiled();
  std::this_thread::sleep_for(std::chrono::milliseconds(1100));
  EXPECT_EQ(time_compiled(), first);
  EXPECT_EQ(files_in(folder.path()), 1);

  std::filesystem::resize_file(*std::filesystem::directory_iterator(folder.path()), 100);
  EXPECT_NE(time_compiled(), first);
}

TEST_F(Jit, BuildsFromManyThreadsAndInTheirForks) {
  std::array<std::jthread, 3> builders;
  for (int number = 0; std::jthread & builder : builders) {
    builder = std::jthread([first = number += 100] {
      for (int value = first; value < first + 5; ++value) {
        EXPECT_EQ(answer_of(returning(std::to_string(value))), value);
      }
    });
  }
  EXPECT_EQ(answer_of(returning("8")), 8);
#ifdef PERCUDA_ADDRESS_SANITIZER
  // AddressSanitizer's own locks stay held in a child if another thread had them at the fork.
  for (std::jthread& builder : builders) builder.join();
#endif
  const pid_t child = fork();
  if (child == 0) _exit(answer_of(returning("9")));
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_TRUE(testing::ExitedWithCode(9)(status));
}

bool is_llvm_loaded() { return contents_of("/proc/self/maps").find("libLLVM") != std::string::npos; }

TEST_F(Jit, LoadsLlvmOnlyToCompile) {
  expect_in_fresh_process([] {
    const tests::ScratchFolder folder;
    const ScopedVariable cache("PERCUDA_CACHE", folder.path());
    if (why_unavailable() || vector_bytes() < 16 || vector_registers() < 16 || find_cached(returning("1")))
      return false;
    if (fork() == 0) _exit(answer_of(returning("1")));
    wait(nullptr);
    const std::optional<Code> cached = find_cached(returning("1"));
    return cached && cached->function<int()>("answer")() == 1 && answer_of(returning("1")) == 1 &&
           !is_llvm_loaded() && answer_of(returning("2")) == 2 && is_llvm_loaded();
  });
}

TEST_F(Jit, StartsNoThreadAndCatchesNoSignal) {
  expect_in_fresh_process([] {
    const auto state = [] {
      std::ifstream status("/proc/self/status");
      std::string lines;
      for (std::string line; std::getline(status, line);) {
        if (line.starts_with("Threads:") || line.starts_with("SigCgt:") || line.starts_with("SigIgn:")) {
          lines += line;
        }
      }
      return lines;
    };
    const std::string before = state();
    return answer_of(returning("1")) == 1 && state() == before;
  });
}

TEST_F(Jit, RefusesAnUnknownCpu) {
  const ScopedVariable cpu("PERCUDA_CPU", "abacus");
  EXPECT_TRUE(fails_with(Problem::Option, "PERCUDA_CPU is 'abacus'", [] { build(returning("1")); }));
}

#ifdef __x86_64__
TEST_F(Jit, TargetsTheChosenCpuAsFarAsTheHostGoes) {
  const std::string text = R"(
    #if defined(__AVX512F__)
    #define BYTES 64
    #elif defined(__AVX__)
    #define BYTES 32
    #else
    #define BYTES 16
    #endif
  )" + returning("BYTES");
  const int host = vector_bytes();
  EXPECT_EQ(answer_of(text), host);
  for (const auto& [name, bytes, registers] : {std::tuple{"x86-64", 16, 16},
                                               {"x86-64-v2", 16, 16},
                                               {"x86-64-v3", 32, 16},
                                               {"znver2", 32, 16},
                                               {"x86-64-v4", 64, 32},
                                               {"icelake-server", 64, 32}}) {
    const ScopedVariable cpu("PERCUDA_CPU", name);
    EXPECT_EQ(vector_bytes(), bytes) << name;
    EXPECT_EQ(vector_registers(), registers) << name;
    EXPECT_EQ(answer_of(text), std::min(bytes, host)) << name;
  }
}
#endif

}  // namespace
}  // namespace percuda::jit
