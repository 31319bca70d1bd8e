#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>

#include "src/support/function_ref.hpp"
#include "src/support/restore.hpp"

namespace percuda::threads {

// PERCUDA_THREADS, else the cores that this process may use. It is fixed by the first call that succeeds.
int count_of_process();
// How many share a loop of this thread's: that, or the limit if it is lower.
int count();
// Sets or lifts this thread's limit, for as long as the result lives.
Restore<std::optional<int>> limit_to(std::optional<int> threads);

enum class Dealing {
  InOrder,   // Chunks start in increasing order.
  ByThread,  // Each thread starts on the same share as in the last call, and then helps the others.
};

// Covers [0, total) with chunks of `grain` (the last may be shorter), which threads take
// as they become free. The caller's thread is one of them, with slot 0; the others block all signals, and
// have IEEE's default arithmetic. `slot` is below count(), and no two running chunks of one call share it.
// Once a chunk throws no more are started, and the first exception is passed on. Many threads may call at
// once, and so may a forked child.
void for_each_chunk(std::int64_t total, std::int64_t grain,
                    FunctionRef<void(std::int64_t begin, std::int64_t end, int slot)> body,
                    Dealing dealing = Dealing::InOrder,
                    // If set, the caller's thread calls it every so often while it waits for the others.
                    const std::function<void()>& meanwhile = {});

// Enough of the cheapest steps, such as copying a word, to repay a thread.
inline constexpr std::int64_t usual_grain = 1 << 15;

// Whether `test` holds for each number in [0, total). Threads share them, and stop soon after one has failed.
template <class Test, class Share = decltype(for_each_chunk)>
bool holds_for_all(std::int64_t total, std::int64_t grain, const Test& test,
                   const Share& share = for_each_chunk) {
  std::atomic<bool> has_failed = false;
  const auto test_some = [&](std::int64_t begin, std::int64_t end, int /*slot*/) {
    if (has_failed.load(std::memory_order_relaxed)) return;
    unsigned failures = 0;
    for (std::int64_t at = begin; at < end; ++at) failures |= test(at) ? 0 : 1;
    if (failures != 0) has_failed = true;
  };
  total <= grain ? test_some(0, total, 0) : share(total, grain, test_some, Dealing::InOrder, {});
  return !has_failed;
}

// Calls `visit` with each number in [0, total), on all threads.
template <class Visit, class Share = decltype(for_each_chunk)>
void for_each_index(std::int64_t total, std::int64_t grain, const Visit& visit,
                    const Share& share = for_each_chunk) {
  holds_for_all(
      total, grain, [&](std::int64_t at) { return visit(at), true; }, share);
}

}  // namespace percuda::threads
