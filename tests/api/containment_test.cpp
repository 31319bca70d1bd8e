// What a host can do to contain its users' kernels.

#include <gmock/gmock.h>

#include <chrono>
#include <filesystem>
#include <string>
#include <thread>

#include "tests/api/fixtures.hpp"
#include "tests/common/environment.hpp"
#include "tests/common/new_process.hpp"

namespace percuda::tests {
namespace {

constexpr std::size_t ten_megabytes = 10'000'000;

std::string plain(const std::string& body) { return "sub f :Kernel ($n) { " + body + " }"; }

TEST_F(OnEngine, AMemoryLimitEndsOnlyAGreedyCall) {
  for (const char* body : {
           "my @a = (0) x $n; scalar @a",
           "my @a; push @a, [$_] for 1 .. $n; scalar @a",
           "my @a; push @a, {id => $_} for 1 .. $n; scalar @a",
           "my $s = 'A string that is repeated in the result, where each copy takes memory of its own.'; "
           "($s) x ($n / 50)",
       }) {
    for (const percuda_engine chosen : {engine, PERCUDA_ENGINE_INTERP}) {
      const Kernel greedy(plain(body), {.engine = chosen, .memory_limit_bytes = ten_megabytes});
      EXPECT_TRUE(fails_with(PERCUDA_ERROR_MEMORY, "more than its limit of 10000000 bytes", [&] {
        greedy(10'000'000);
      })) << body;
      EXPECT_NO_THROW(greedy(1000)) << body;
    }
  }
}

TEST_F(OnEngine, AMemoryLimitCountsNeitherWhatIsFreedNorTheHostsOwn) {
  const KernelSettings limited{.engine = engine, .memory_limit_bytes = ten_megabytes};
  const Kernel churn(plain("my $s = 0; for (1 .. 20) { my @a = (1) x $n; $s += @a } $s"), limited);
  EXPECT_EQ(churn(500'000)[0].number(), 1e7);
  const Kernel fill("sub f :Kernel(size => 'n') ($n, $out) { $out->[$x] = 1 }", limited);
  Ints own(ten_megabytes);
  fill(own.size(), own);
  EXPECT_EQ(own.back(), 1);
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_MEMORY, "its limit", [&] { fill(own.size(), Array<int>()); }));
}

TEST_F(OnEngine, ASharedSumWorksInLittleMemory) {
  const Kernel sum("sub f :Kernel(size => 'n') ($n, $sum) { $sum->[0] += $x / 2 }",
                   {.engine = engine, .memory_limit_bytes = 100'000});
  std::array<double, 1> total{};
  sum(200'001, total);
  EXPECT_EQ(total[0], 50'000.0 * 200'001);
}

TEST_F(OnEngine, AMemoryLimitCoversPrintingAndRecursion) {
  const KernelSettings limited{.name = "f", .engine = engine, .memory_limit_bytes = 1'000'000};
  const Kernel chatty("sub f :Kernel(size => 'n') ($n) { print $x }", limited);
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_MEMORY, "its limit", [&] { chatty(1'000'000'000); }));
  const Kernel wide(plain("printf '%*d', $n, 1"), limited);
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_MEMORY, "its limit", [&] { wide(1'000'000'000); }));
  const Kernel deep("sub f ($n) { $n ? 1 + f($n - 1) % 7 : 0 }", limited);
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_MEMORY, "Deep recursion", [&] { deep(1'000'000); }));
}

// Each level doubles the code, as helpers are inlined.
std::string slow_to_compile() {
  std::string text = "sub h0 ($n) { $n % 3 ? $n + 1 : $n * 2 }\n";
  for (int level = 1; level <= 12; ++level) {
    const std::string below = "h" + std::to_string(level - 1);
    text.append("sub h").append(std::to_string(level)).append(" ($n) { ");
    text.append(below).append("($n) + ").append(below).append("($n + 1) }\n");
  }
  return text + "sub f :Kernel(size => 'v') ($v) { $v->[$x] = h12($v->[$x]) }";
}

TEST_F(OnEngine, ATimeoutOrACancellationEndsACompile) {
  Cancellation cancellation;
  cancellation.set();
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_INTERRUPTED, "was cancelled",
                         [&] { kernel("set").compile({.cancellation = &cancellation}, Ints(1), 1); }));
  in_new_process([&] {
    EXPECT_TRUE(fails_with(PERCUDA_ERROR_INTERRUPTED, "its timeout of 0.01 s", [&] {
      Kernel(slow_to_compile(), {.engine = engine, .timeout_seconds = 0.01}).compile({}, Ints(1));
    }));
  });
}

// The host is asked whether to stop as often as a timeout is looked at, so this needs no clock.
TEST_F(OnEngine, ALoopThatDoesNothingRunsUntilItsTimeout) {
  for (const char* text : {"1 while 1", "while (1) { $n = 1 - $n }"}) {
    const Kernel idle(text, {.timeout_seconds = 0.05, .parameters = "$n"});
    const testing::AssertionResult stopped =
        fails_with(PERCUDA_ERROR_INTERRUPTED, "timeout of 0.05 s", [&] { idle(3); });
    EXPECT_TRUE(stopped) << text;
    EXPECT_THAT(stopped.message(), testing::Not(testing::HasSubstr("sub formula")));
  }
}

TEST_F(OnEngine, ALargeFillCanBeStoppedOnItsWay) {
  for (const char* body : {"my @a = (0) x $n; scalar @a", "my @a; $#a = $n; scalar @a"}) {
    const Kernel fill(plain(body), {.engine = engine});
    int questions = 0;
    const percuda_value count{PERCUDA_VALUE_INTEGER, {.integer = 50'000'000}};
    const percuda_call call{.struct_size = sizeof call,
                            .arguments = &count,
                            .argument_count = 1,
                            .should_stop = [](void* asked) { return ++*static_cast<int*>(asked) == 10; },
                            .should_stop_context = &questions};
    EXPECT_EQ(percuda_kernel_run(fill.handle(), &call, nullptr, nullptr), PERCUDA_ERROR_INTERRUPTED) << body;
  }
}

TEST_F(OnEngine, ThreadsAreAnOption) {
  const ScopedVariable many("PERCUDA_THREADS", "8");
  in_new_process([&] {
    const auto threads_started_by = [&](int threads) {
      const auto count = [] {
        return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
      };
      const auto before = count();
      Kernel(kernels, {.name = "set", .engine = engine, .threads = threads})(Ints(2'000'000), 1);
      return count() - before;
    };
    EXPECT_EQ(threads_started_by(1), 0);
    EXPECT_EQ(threads_started_by(3), 2);
  });
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARGUMENT, "`threads` must not be negative",
                         [] { Kernel(kernels, {.name = "set", .threads = -1}); }));
}

TEST_F(OnEngine, TheCacheFolderIsAnOption) {
  const ScratchFolder usual;
  const ScratchFolder chosen;
  const ScopedVariable variable("PERCUDA_CACHE", usual.path());
  Kernel(kernels, {.name = "set", .engine = engine, .timeout_seconds = 100, .cache_folder = chosen.path()})(
      Ints(1), 1);
  Kernel(kernels, {.name = "set", .engine = engine, .cache_folder = ""})(Ints(1), 1);
  EXPECT_FALSE(std::filesystem::is_empty(chosen.path()));
  EXPECT_TRUE(std::filesystem::is_empty(usual.path()));
}

}  // namespace
}  // namespace percuda::tests
