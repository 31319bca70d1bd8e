// The library in a process that is not as it would like: short of stack or of address space, forking while it
// works, or with other modes of arithmetic.

#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <fstream>
#include <string>
#include <thread>

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include "tests/api/fixtures.hpp"
#include "tests/common/environment.hpp"

namespace percuda::tests {
namespace {

constexpr std::size_t small_stack_bytes = 48 << 10;
constexpr std::size_t enough_for_threads = 1'000'000;

void on_small_thread(void (*body)()) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::max<std::size_t>(small_stack_bytes, PTHREAD_STACK_MIN));
  const auto start = [](void* function) -> void* {
    (*static_cast<void (**)()>(function))();
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &body), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

void run_deeply_nested_text() {
  constexpr int depth = 60;
  std::string sum = std::string(depth, '(') + "$n";
  for (int level = 0; level < depth; ++level) sum += " + 1)";
  const Kernel add("sub add :Kernel ($n) { " + sum + " }");
  EXPECT_EQ(add(1)[0].number(), depth + 1);
  EXPECT_EQ(add.call({.engine = PERCUDA_ENGINE_INTERP}, 2)[0].number(), depth + 2);
}

TEST_F(OnEngine, ASmallStackServesForDeepText) { on_small_thread(run_deeply_nested_text); }

TEST_F(OnEngine, ASmallStackServesForDeepDataAndForErrors) {
  on_small_thread([] {
    Value nested = Value::list({1});
    for (int level = 1; level < 900; ++level) nested = Value::list({nested});
    const Kernel share("sub share :Kernel ($list, $by) { @$list / $by }");
    EXPECT_EQ(share(nested, 2)[0].number(), 0.5);
    EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARITHMETIC, "division by zero", [&] { share(nested, 0); }));
  });
}

TEST_F(OnEngine, ACoroutinesStackServes) {
#ifdef PERCUDA_ADDRESS_SANITIZER
  GTEST_SKIP() << "AddressSanitizer would have to be told of this test's own change of stacks";
#endif
  std::vector<std::byte> stack(small_stack_bytes);
  ucontext_t home;
  ucontext_t coroutine;
  getcontext(&coroutine);
  coroutine.uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
  coroutine.uc_link = &home;
  makecontext(&coroutine, run_deeply_nested_text, 0);
  swapcontext(&home, &coroutine);
}

// The limit on threads is read once, so this runs in a new process.
TEST_F(OnEngine, FewerThreadsRunInASmallAddressSpace) {
#if defined(PERCUDA_ADDRESS_SANITIZER) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer needs terabytes of address space";
#endif
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const ScopedVariable many("PERCUDA_THREADS", "64");
  const auto fill_with_spare_bytes = [&](rlim_t spare) {
    const Kernel set = kernel("set");
    Ints cells(enough_for_threads);
    set.compile({}, cells, 1);
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlimit limit{pages * getpagesize() + spare, RLIM_INFINITY};
    setrlimit(RLIMIT_AS, &limit);
    set(cells, 1);
    auto more = Array<std::uint8_t>::zeros({static_cast<std::int64_t>(spare / 4)});
    _exit(std::ranges::count(cells, 1) == std::ssize(cells) && more.host().back() == 0 ? 0 : 1);
  };
  EXPECT_EXIT(fill_with_spare_bytes(4 << 20), testing::ExitedWithCode(0), "^$");
  EXPECT_EXIT(fill_with_spare_bytes(400 << 20), testing::ExitedWithCode(0), "^$");
}

TEST_F(OnEngine, AChildThatIsForkedDuringOtherThreadsCallsDoesNotHang) {
#if defined(PERCUDA_ADDRESS_SANITIZER) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer's own locks stay held in a child";
#endif
  const Kernel add = kernel("add");
  const Kernel total("sub total :Kernel ($v) { my $s = 0; $s += $_ for @$v; $s }", {.engine = engine});
  const Array<int> shared = Ints{1, 2, 3};
  const auto call_both = [&] {
    Ints sums(3);
    add(shared, shared, sums);
    return total(sums)[0].number() == 12;
  };
  ASSERT_TRUE(call_both());
  const std::jthread busy([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) call_both();
  });
  for (int round = 0; round < 100; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(20);
      _exit(call_both() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0) << "in round " << round;
  }
}

// `change` and `is_changed` are about the mode of a thread that then divides on each engine.
void expect_default_arithmetic(const Kernel& divide, void (*change)(), bool (*is_changed)()) {
  const std::vector<double> tiny(enough_for_threads, 0x1.1p-1022);
  const std::vector<double> expected(enough_for_threads, 0x1.1p-1022 / 3);
  std::vector<double> thirds(enough_for_threads);
  std::array<double, 1> interpreted{};
  std::jthread([&] {
    change();
    divide(tiny, 3, thirds);
    divide.run({.engine = PERCUDA_ENGINE_INTERP}, std::span(tiny).first(1), 3, interpreted);
    EXPECT_TRUE(is_changed());
  }).join();
  EXPECT_TRUE(thirds == expected);
  EXPECT_EQ(interpreted[0], expected[0]);
}

TEST_F(OnEngine, TheCallersRoundingIsSetAsideAndPutBack) {
  expect_default_arithmetic(
      kernel("divide"), [] { std::fesetround(FE_DOWNWARD); },
      [] { return std::fegetround() == FE_DOWNWARD; });
}

#ifdef __x86_64__
TEST_F(OnEngine, TheCallersFlushToZeroIsSetAsideAndPutBack) {
  constexpr unsigned flushing = _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;
  expect_default_arithmetic(
      kernel("divide"), [] { _mm_setcsr(_mm_getcsr() | flushing); },
      [] { return (_mm_getcsr() & flushing) == flushing; });
}

TEST_F(OnEngine, TheCallersTrapsAreSetAsideAndPutBack) {
  expect_default_arithmetic(
      kernel("divide"), [] { feenableexcept(FE_UNDERFLOW); }, [] { return fegetexcept() == FE_UNDERFLOW; });
}
#endif

}  // namespace
}  // namespace percuda::tests
