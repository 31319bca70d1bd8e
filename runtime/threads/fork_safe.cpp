#include "runtime/threads/fork_safe.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace percuda::threads {
namespace {

// The gate is the number of threads that delay a fork, and this bit, which keeps others from joining them.
constexpr unsigned closed = 1U << 31;
constinit std::atomic<unsigned> gate = 0;

constinit thread_local int delays_of_this_thread = 0;

// Forks are rare, so both sides poll. That leaves no queue of waiters for a child to inherit.
void doze() { std::this_thread::sleep_for(std::chrono::microseconds(50)); }

// A signal handler may fork in the middle of its own thread's section.
unsigned own_share() { return delays_of_this_thread > 0 ? 1 : 0; }

// The gate opens again now and then. Otherwise one long compile would hold up every thread, and a thread
// inside that waits for one outside would never leave.
void close_and_drain() {
  constexpr int dozes_while_closed = 100;
  for (;; doze(), doze()) {
    if (gate.fetch_or(closed) & closed) continue;
    for (int dozes = 0; dozes < dozes_while_closed; ++dozes, doze()) {
      if (gate == closed + own_share()) return;
    }
    gate &= ~closed;
  }
}

[[maybe_unused]] const int watching_forks = pthread_atfork(
    close_and_drain, [] { gate &= ~closed; }, [] { gate = own_share(); });

}  // namespace

void ForkDelay::begin() noexcept {
  if (delays_of_this_thread++ > 0) return;
  while (gate.fetch_add(1, std::memory_order_acquire) & closed) {
    --gate;
    while (gate & closed) doze();
  }
}

void ForkDelay::end() noexcept {
  if (--delays_of_this_thread == 0) gate.fetch_sub(1, std::memory_order_release);
}

}  // namespace percuda::threads
