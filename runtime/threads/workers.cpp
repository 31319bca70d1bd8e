// oneTBB's workers, which we share with the program around us if it uses oneTBB too.
//
// oneTBB does not survive a fork, so it is shut down before one and started again on demand. That cannot be
// done while another living thread has used it; the child then leaves it alone and starts plain threads.

#include "runtime/threads/workers.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <optional>
#include <thread>

#include "runtime/threads/threads.hpp"

namespace percuda::threads {
namespace {

// A thread starts with the mask of the thread that makes it.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

// Counts the living threads that have used oneTBB through us.
class User {
 public:
  static void enrol() { [[maybe_unused]] thread_local const User self; }
  static bool others_exist() {
    enrol();
    return living > 1;
  }

 private:
  User() { ++living; }
  ~User() { --living; }

  static inline std::atomic<int> living = 0;
};

class Workers {
 public:
  // Never destroyed: other threads may be at work while the program exits.
  static Workers& get() {
    static auto* const workers = new Workers;
    return *workers;
  }

  void start(void (*task)()) {
    const std::lock_guard lock(mutex_);
    if (lost_in_fork_) return std::thread(task).detach();
    User::enrol();
    if (!arena_) open();
    arena_->enqueue(task);
  }

 private:
  Workers() {
    pthread_atfork([] { get().before_fork(); }, [] { get().mutex_.unlock(); }, [] { get().in_child(); });
  }

  void open() {
    constexpr auto parallelism = tbb::global_control::max_allowed_parallelism;
    scheduler_ = tbb::task_scheduler_handle(tbb::attach{});
    running_ = true;
    if (count() > tbb::this_task_arena::max_concurrency()) more_than_cores_.emplace(parallelism, count());
    arena_.emplace(count() - 1, /*reserved_for_masters=*/0);
  }

  void before_fork() {
    mutex_.lock();
    // A shutdown that fails can leave the parent's workers asleep, so a hopeless one is not tried.
    if (!running_ || lost_in_fork_ || User::others_exist()) return;
    const SignalsBlocked blocked;
    arena_.reset();
    more_than_cores_.reset();
    if (!scheduler_) scheduler_ = tbb::task_scheduler_handle(tbb::attach{});
    running_ = !tbb::finalize(scheduler_, std::nothrow);
  }

  void in_child() {
    lost_in_fork_ = running_;
    mutex_.unlock();
  }

  std::mutex mutex_;
  tbb::task_scheduler_handle scheduler_;
  std::optional<tbb::global_control> more_than_cores_;
  std::optional<tbb::task_arena> arena_;
  bool running_ = false;
  bool lost_in_fork_ = false;
};

}  // namespace

int start_on_workers(void (*task)(), int times) {
  const SignalsBlocked blocked;
  for (int started = 0; started < times; ++started) {
    try {
      Workers::get().start(task);
    } catch (const std::exception&) {
      return started;
    }
  }
  return times;
}

}  // namespace percuda::threads
