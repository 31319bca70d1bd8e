#pragma once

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

}  // namespace percuda::threads
