#include "runtime/threads/fork_safe.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace percuda::threads {
namespace {

// Each thread says on a cache line of its own whether it delays a fork, so that threads do not slow each
// other. A flag is never freed: when its thread ends, another takes it over.
struct alignas(64) Flag {
  std::atomic<bool> is_raised = false;
  std::atomic<bool> is_taken = true;
  int nesting = 0;
  Flag* next = nullptr;
};

constinit std::atomic<Flag*> flags = nullptr;
// While a fork waits, no thread may raise its flag.
constinit std::atomic<bool> is_gate_closed = false;
constinit thread_local Flag* own_flag = nullptr;

Flag* take_flag() {
  for (Flag* flag = flags; flag; flag = flag->next) {
    if (!flag->is_taken.exchange(true)) return flag;
  }
  auto* const flag = new Flag{.next = flags};  // NOLINT(bugprone-unhandled-exception-at-new)
  while (!flags.compare_exchange_weak(flag->next, flag)) {
  }
  return flag;
}

// Its destructor runs after those of the thread's thread_local objects, which may still free arrays.
const pthread_key_t flag_key = [] {
  pthread_key_t key{};
  pthread_key_create(&key, [](void* flag) {
    own_flag = nullptr;
    static_cast<Flag*>(flag)->is_taken = false;
  });
  return key;
}();

// Forks are rare, so both sides poll. That leaves no queue of waiters for a child to inherit.
void doze() { std::this_thread::sleep_for(std::chrono::microseconds(50)); }

// A signal handler may fork in the middle of its own thread's section.
bool do_others_delay() {
  for (const Flag* flag = flags; flag; flag = flag->next) {
    if (flag != own_flag && flag->is_raised) return true;
  }
  return false;
}

// The gate opens again now and then. Otherwise one long compile would hold up every thread, and a thread
// inside that waits for one outside would never leave.
void close_and_drain() {
  constexpr int dozes_while_closed = 100;
  for (;; doze(), doze()) {
    if (is_gate_closed.exchange(true)) continue;
    for (int dozes = 0; dozes < dozes_while_closed; ++dozes, doze()) {
      if (!do_others_delay()) return;
    }
    is_gate_closed = false;
  }
}

void reopen_in_child() {
  for (Flag* flag = flags; flag; flag = flag->next) {
    if (flag == own_flag) continue;
    flag->nesting = 0;
    flag->is_raised = flag->is_taken = false;
  }
  is_gate_closed = false;
}

[[maybe_unused]] const int watching_forks = pthread_atfork(
    close_and_drain, [] { is_gate_closed = false; }, reopen_in_child);

}  // namespace

void ForkDelay::begin() noexcept {
  if (!own_flag) pthread_setspecific(flag_key, own_flag = take_flag());
  Flag& flag = *own_flag;
  if (flag.nesting++ > 0) return;
  for (flag.is_raised = true; is_gate_closed; flag.is_raised = true) {
    flag.is_raised = false;
    while (is_gate_closed) doze();
  }
}

void ForkDelay::end() noexcept {
  Flag& flag = *own_flag;
  if (--flag.nesting == 0) flag.is_raised.store(false, std::memory_order_release);
}

}  // namespace percuda::threads
