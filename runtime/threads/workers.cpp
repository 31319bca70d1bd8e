// The worker threads, which sleep until they are called. They are our own because the pools of oneTBB and
// OpenMP end the process when the system refuses them a thread, and do not survive a fork.

#include "runtime/threads/workers.hpp"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdint>
#include <fstream>
#include <memory>
#include <mutex>

#include "runtime/threads/float_mode.hpp"
#include "runtime/threads/threads.hpp"

namespace percuda::threads {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t worker_stack_bytes = std::size_t{8} << 20;

// Under `ulimit -v`, workers may take half of the address space that is left. The rest is for the data.
int workers_that_fit() {
  constexpr std::uint64_t malloc_arena_bytes = 64 << 20;  // glibc reserves one for each thread.
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return count_of_process();
  std::uint64_t pages_in_use = 0;
  std::ifstream("/proc/self/statm") >> pages_in_use;
  const std::uint64_t left = limit.rlim_cur - std::min(limit.rlim_cur, pages_in_use * getpagesize());
  return static_cast<int>(
      std::min<std::uint64_t>(left / 2 / (worker_stack_bytes + malloc_arena_bytes), count_of_process()));
}

class Workers {
 public:
  // Never destroyed: other threads may be at work while the program exits. A forked child starts with none.
  static Workers& get() {
    static auto* const workers = [] {
      auto* const fresh = new Workers;
      pthread_atfork(nullptr, nullptr, [] { std::construct_at(&get()); });
      return fresh;
    }();
    return *workers;
  }

  bool start(void (*task)(), int times) {
    std::unique_lock lock(mutex_);
    hire(std::min(busy_ + calls_waiting_ + times, count_of_process() - 1));
    if (living_ == 0) return false;
    task_ = task;
    calls_waiting_ += times;
    const bool wants_all = calls_waiting_ >= living_ - busy_;
    lock.unlock();
    if (wants_all) called_.notify_all();
    for (int call = 0; !wants_all && call < times; ++call) called_.notify_one();
    return true;
  }

 private:
  void hire(int wanted) {
    if (living_ >= wanted || Clock::now() < next_hiring_) return;
    const int most = std::min(wanted, workers_that_fit());
    while (living_ < most && start_thread([this] { serve(); })) ++living_;
    if (living_ < wanted) next_hiring_ = Clock::now() + std::chrono::seconds(1);
  }

  [[noreturn]] void serve() {
    for (std::unique_lock lock(mutex_);; --busy_) {
      called_.wait(lock, [&] { return calls_waiting_ > 0; });
      --calls_waiting_;
      ++busy_;
      void (*const task)() = task_;
      lock.unlock();
      task();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable called_;
  void (*task_)() = nullptr;
  int calls_waiting_ = 0;
  int living_ = 0;
  int busy_ = 0;
  Clock::time_point next_hiring_;  // After a refusal, the system is left in peace for a while.
};

}  // namespace

bool start_thread(std::function<void()> body) {
  using Function = std::function<void()>;
  const auto run = [](void* owned) -> void* {
    const DefaultFloatMode float_mode;
    (*std::unique_ptr<Function>(static_cast<Function*>(owned)))();
    return nullptr;
  };
  auto* const owned = new Function(std::move(body));
  sigset_t all;
  sigfillset(&all);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, worker_stack_bytes);
  pthread_t thread{};
  const bool has_started = pthread_attr_setsigmask_np(&attributes, &all) == 0 &&
                           pthread_create(&thread, &attributes, run, owned) == 0;
  pthread_attr_destroy(&attributes);
  if (!has_started) delete owned;
  return has_started;
}

bool start_on_workers(void (*task)(), int times) { return Workers::get().start(task, times); }

}  // namespace percuda::threads
