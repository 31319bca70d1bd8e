#include "runtime/threads/threads.hpp"

#include <gmock/gmock.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <limits>
#include <thread>
#include <vector>

#include "runtime/threads/abandonable.hpp"
#include "src/support/deadline.hpp"
#include "tests/common/environment.hpp"
#include "tests/common/errors.hpp"

namespace percuda::threads {
namespace {

using std::int64_t;

constexpr int four = 4;  // Whatever the machine has.

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  return true;
}

// Runs a chunk on each thread, all at the same time. False if they never all came.
bool on_every_thread(const std::function<void(int slot)>& action = [](int) {}) {
  std::atomic<int> arrived = 0;
  std::atomic<bool> met = true;
  for_each_chunk(four, 1, [&](int64_t, int64_t, int slot) {
    ++arrived;
    if (!eventually([&] { return arrived == four; })) met = false;
    action(slot);
  });
  return met;
}

// The sums are plain variables, so that ThreadSanitizer sees any slot that is shared.
bool sums_rightly(int64_t total, int64_t grain, Dealing dealing = Dealing::InOrder) {
  std::array<int64_t, four> sums{};
  for_each_chunk(
      total, grain,
      [&](int64_t begin, int64_t end, int slot) {
        for (int64_t index = begin; index < end; ++index) sums.at(slot) += index;
      },
      dealing);
  return sums[0] + sums[1] + sums[2] + sums[3] == total * (total - 1) / 2;
}

bool holds_in_child(const std::function<bool()>& condition) {
  const pid_t child = fork();
  if (child == 0) _exit(condition() ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

auto threads_in_process() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

class Chunks : public testing::Test {
  tests::ScopedVariable threads_{"PERCUDA_THREADS", std::to_string(four)};
};

TEST_F(Chunks, SharesCoverEveryChunkOnce) {
  for (const int64_t total : {0, 1, 3, 5, 1000, 100'003}) {
    for (const int64_t grain : {1, 7}) EXPECT_TRUE(sums_rightly(total, grain, Dealing::ByThread)) << total;
  }
}

TEST_F(Chunks, CoverTheRangeOnce) {
  for (const auto& [total, grain] :
       {std::pair{0, 1}, {1, 1}, {5, 8}, {8, 8}, {9, 8}, {1000, 1}, {1001, 7}, {100000, 4096}}) {
    std::vector<int> visits(total);
    for_each_chunk(total, grain, [&, grain = grain](int64_t begin, int64_t end, int) {
      EXPECT_EQ(begin % grain, 0);
      EXPECT_THAT(end - begin, testing::AllOf(testing::Gt(0), testing::Le(grain)));
      for (int64_t index = begin; index < end; ++index) ++visits.at(index);
    });
    EXPECT_THAT(visits, testing::Each(1)) << total << " by " << grain;
  }
}

TEST_F(Chunks, ReachTheLargestTotal) {
  constexpr int64_t total = std::numeric_limits<int64_t>::max();
  std::atomic<int64_t> covered = 0;
  for_each_chunk(total, total / 3, [&](int64_t begin, int64_t end, int) { covered += end - begin; });
  EXPECT_EQ(covered, total);
}

TEST_F(Chunks, ThatRunTogetherHaveDifferentSlots) {
  std::array<std::atomic<int>, four> users{};
  EXPECT_TRUE(on_every_thread([&](int slot) { ++users.at(slot); }));
  for (const std::atomic<int>& user : users) EXPECT_EQ(user, 1);
}

TEST_F(Chunks, AreTakenInOrder) {
  std::array<int64_t, four> reached{};
  for_each_chunk(10000, 3, [&](int64_t begin, int64_t end, int slot) {
    EXPECT_GE(begin, reached.at(slot));
    reached.at(slot) = end;
  });
}

TEST_F(Chunks, DoNotQueueBehindASlowOne) {
  std::atomic<int> done = 0;
  for_each_chunk(1000, 1, [&](int64_t begin, int64_t, int) {
    EXPECT_TRUE(begin != 0 || eventually([&] { return done == 999; }));
    ++done;
  });
}

TEST_F(Chunks, OfOneCallerDoNotWaitForAnothers) {
  std::atomic<int> busy = 0;
  std::atomic<bool> released = false;
  const std::jthread other([&] {
    on_every_thread([&](int) {
      ++busy;
      EXPECT_TRUE(eventually([&] { return released.load(); }));
    });
  });
  EXPECT_TRUE(eventually([&] { return busy == four; }));
  EXPECT_TRUE(sums_rightly(1000, 10));
  released = true;
}

TEST_F(Chunks, ComeFromManyCallers) {
  std::array<std::jthread, 6> callers;
  for (std::jthread& caller : callers) {
    caller = std::jthread([] {
      for (int round = 0; round < 200; ++round) ASSERT_TRUE(sums_rightly(20000 + round, 100));
    });
  }
}

TEST_F(Chunks, PassOnAWorkersException) {
  EXPECT_TRUE(tests::fails_with(Code::Died, "from a worker", [] {
    on_every_thread([](int slot) {
      if (slot != 0) fail(Code::Died, "from a worker");
    });
  }));
  EXPECT_TRUE(on_every_thread());
}

TEST_F(Chunks, StopAtAnException) {
  EXPECT_TRUE(tests::fails_with(Code::Died, "early", [] {
    for_each_chunk(std::numeric_limits<int64_t>::max(), 1, [](int64_t begin, int64_t, int) {
      if (begin == 100) fail(Code::Died, "early");
    });
  }));
}

void expect_signals_blocked_on_workers_only(int slot) {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  for (const int signal : {SIGINT, SIGALRM, SIGCHLD, SIGTERM, SIGUSR1})
    EXPECT_EQ(sigismember(&blocked, signal), slot != 0) << "signal " << signal << " in slot " << slot;
}

TEST_F(Chunks, LeaveSignalsToTheCaller) {
  EXPECT_TRUE(on_every_thread(expect_signals_blocked_on_workers_only));
}

// The count is fixed for a process, so each of these starts its own.
class FreshProcess : public testing::Test {
 protected:
  FreshProcess() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  static void expect_with(const char* threads, const std::function<bool()>& condition) {
    const tests::ScopedVariable variable("PERCUDA_THREADS", threads);
    EXPECT_EXIT(std::exit(condition() ? 0 : 1), testing::ExitedWithCode(0), "^$") << threads;
  }
};

TEST_F(FreshProcess, CountsTheCoresThatItMayUse) {
  expect_with("", [] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    return sched_setaffinity(0, sizeof one, &one) == 0 && count() == 1;
  });
}

TEST_F(FreshProcess, TakesTheCountFromTheEnvironment) {
  expect_with("37", [] { return count() == 37; });
}

TEST_F(FreshProcess, RefusesACountThatIsNotPositive) {
  for (const char* text : {"0", "-2", "all", "2.5", "4x", "99999999999"}) {
    expect_with(text, [&] {
      const std::string words = std::string("PERCUDA_THREADS is '") + text + "', which is not a whole number";
      return static_cast<bool>(tests::fails_with(Code::Option, words, count));
    });
  }
}

TEST_F(FreshProcess, StartsNoThreadWithoutNeed) {
  expect_with("1", [] { return sums_rightly(1000, 10) && threads_in_process() == 1; });
  expect_with("4", [] { return sums_rightly(1000, 1000) && threads_in_process() == 1; });
}

TEST_F(FreshProcess, ExitsCleanlyAfterWork) {
  expect_with("4", [] { return on_every_thread(); });
}

TEST_F(FreshProcess, AbandonedWorkEndsBeforeTheProcessDoes) {
  const auto abandon_and_exit = [] {
    static std::atomic<bool> cancelled = false;
    static std::atomic<bool> has_returned = false;
    const Deadline deadline(&cancelled, std::nullopt);
    EXPECT_EQ(result_of_abandonable([] { return 7; }), 7);
    try {
      run_abandonable([] {
        cancelled = true;
        eventually([] { return has_returned.load(); });
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        std::fputs("finished", stderr);
      });
    } catch (const DeadlinePassed&) {
      std::fputs("returned, ", stderr);
      has_returned = true;
    }
    std::exit(HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(abandon_and_exit(), testing::ExitedWithCode(0), "^returned, finished$");
}

class Fork : public FreshProcess {
#ifdef __SANITIZE_THREAD__
  void SetUp() override {
    GTEST_SKIP() << "ThreadSanitizer keeps a thread of its own, and cannot follow a fork among threads";
  }
#endif
};

TEST_F(Fork, GoesOnInParentAndChild) {
  expect_with("4", [] {
    for (int round = 0; round < 20; ++round) {
      if (!on_every_thread() || !holds_in_child([] { return on_every_thread(); })) return false;
    }
    return holds_in_child(
        [] { return on_every_thread() && holds_in_child([] { return on_every_thread(); }); });
  });
}

TEST_F(Fork, WorksWhileAnotherThreadIsBusy) {
#ifdef PERCUDA_ADDRESS_SANITIZER
  GTEST_SKIP() << "AddressSanitizer's own locks stay held in a child if another thread had them at the fork";
#endif
  expect_with("4", [] {
    std::atomic<bool> started = false;
    std::jthread other([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) started = sums_rightly(20000, 100);
    });
    bool right = eventually([&] { return started.load(); });
    for (int round = 0; round < 20; ++round) {
      right &= holds_in_child(
          [] { return on_every_thread(expect_signals_blocked_on_workers_only) && !HasFailure(); });
    }
    other.request_stop();
    other.join();
    return right && on_every_thread();
  });
}

}  // namespace
}  // namespace percuda::threads
