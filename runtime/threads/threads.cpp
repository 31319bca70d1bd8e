// A caller posts its loop on a board and starts on it at once. Workers join whichever loops are posted. So a
// caller never waits for a worker to wake, or to finish another caller's loop: only for chunks of its own.

#include "runtime/threads/threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "runtime/threads/fork_safe.hpp"
#include "runtime/threads/workers.hpp"

namespace percuda::threads {
namespace {

using Body = FunctionRef<void(std::int64_t, std::int64_t, int)>;

constexpr std::size_t cache_line = 64;

// Spins until the condition holds, or for about as long as it takes to put a thread to sleep and wake it.
bool spin_until(FunctionRef<bool()> condition) {
  constexpr std::chrono::microseconds patience(100);
  constexpr int spins_between_clocks = 32;
  if (condition()) return true;
  const auto end = std::chrono::steady_clock::now() + patience;
  while (std::chrono::steady_clock::now() < end) {
    for (int spins = 0; spins < spins_between_clocks; ++spins) {
      if (condition()) return true;
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
  }
  return false;
}

// Each sleep is a small part of the wait so far, so that it ends little later than it might.
void poll_until(FunctionRef<bool()> condition, const std::function<void()>& meanwhile) {
  constexpr std::chrono::nanoseconds longest_sleep = std::chrono::milliseconds(10);
  for (const auto start = std::chrono::steady_clock::now(); !condition(); meanwhile()) {
    std::this_thread::sleep_for(std::min(longest_sleep, (std::chrono::steady_clock::now() - start) / 32));
  }
}

class Chunks {
 public:
  Chunks(std::int64_t total, std::int64_t grain, Body body, int shares)
      : total_(total), grain_(grain), size_((total - 1) / grain + 1), body_(body), shares_(shares) {
    for (int at = 0; at < shares; ++at) {
      shares_[at].next = at == 0 ? 0 : shares_[at - 1].end;
      shares_[at].end = shares_[at].next + size_ / shares + (at < size_ % shares ? 1 : 0);
    }
  }

  std::int64_t size() const { return size_; }
  bool all_taken() const { return all_taken_.load(std::memory_order_relaxed); }

  void run(int slot, std::size_t first_share) noexcept {
    try {
      for (std::size_t step = 0; step < shares_.size(); ++step) {
        run_share(shares_[(first_share + step) % shares_.size()], slot);
      }
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
    if (!all_taken()) all_taken_ = true;
  }

  void pass_on_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  // The count is unsigned, as each thread takes one past the end.
  struct alignas(cache_line) Share {
    std::atomic<std::uint64_t> next;
    std::uint64_t end;
  };

  void run_share(Share& share, int slot) {
    while (!all_taken() && share.next.load(std::memory_order_relaxed) < share.end) {
      const std::uint64_t chunk = share.next.fetch_add(1, std::memory_order_relaxed);
      if (chunk >= share.end) return;
      const std::int64_t begin = static_cast<std::int64_t>(chunk) * grain_;
      body_(begin, begin + std::min(grain_, total_ - begin), slot);
    }
  }

  std::int64_t total_;
  std::int64_t grain_;
  std::int64_t size_;
  Body body_;
  std::vector<Share> shares_;
  std::atomic<bool> all_taken_ = false;  // Or given up.
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

struct Posting {
  Chunks& chunks;
  int slots;
  int slots_given = 1;
  std::atomic<int> workers_inside = 0;
  Posting* next = nullptr;
};

class Board {
 public:
  // Never destroyed, as workers may outlive main. A forked child has none of its parent's loops or workers.
  static Board& get() {
    static auto* const board = [] {
      auto* const fresh = new Board;
      pthread_atfork(nullptr, nullptr, [] { std::construct_at(&get()); });
      return fresh;
    }();
    return *board;
  }

  void post(Posting& posting) {
    std::unique_lock lock = locked();
    *link_to(nullptr) = &posting;
    ++posts_;
    const int wanted = std::min(posting.slots - 1, count_of_process() - 1 - workers_called_);
    if (wanted == 0) return;
    workers_called_ += wanted;
    lock.unlock();
    if (start_on_workers([] { get().serve(); }, wanted)) return;
    lock.lock();
    workers_called_ -= wanted;
  }

  // Returns when no worker is inside the loop, and none can enter.
  void withdraw(Posting& posting, const std::function<void()>& meanwhile) {
    std::unique_lock lock = locked();
    *link_to(&posting) = posting.next;
    lock.unlock();
    // The last chunks often end sooner than a sleeping thread can wake.
    spin_until([&] { return posting.workers_inside == 0; });
    if (meanwhile) poll_until([&] { return posting.workers_inside == 0; }, meanwhile);
    for (unsigned seen = departures_; posting.workers_inside > 0; seen = departures_) departures_.wait(seen);
  }

 private:
  Posting** link_to(const Posting* posting) {
    Posting** link = &first_;
    while (*link != posting) link = &(*link)->next;
    return link;
  }

  Posting* oldest_with_work() const {
    Posting* posting = first_;
    while (posting && (posting->slots_given == posting->slots || posting->chunks.all_taken()))
      posting = posting->next;
    return posting;
  }

  // Workers come to the board all at once, and hold it for a moment each.
  std::unique_lock<std::mutex> locked() {
    std::unique_lock lock(mutex_, std::defer_lock);
    if (!spin_until([&] { return lock.try_lock(); })) lock.lock();
    return lock;
  }

  // A worker lingers, as the next step of a time loop comes sooner than it could be called back.
  void serve() {
    thread_local const std::size_t share = 1 + workers_seen_++ % (count_of_process() - 1);
    for (bool may_linger = true;;) {
      std::unique_lock lock = locked();
      const unsigned posts = posts_;
      Posting* const posting = oldest_with_work();
      if (!posting && !may_linger) {
        --workers_called_;
        return;
      }
      if (posting) {
        work_on(*posting, share, std::move(lock));
        may_linger = true;
      } else {
        lock.unlock();
        may_linger = spin_until([&] { return posts_ != posts; });
      }
    }
  }

  void work_on(Posting& posting, std::size_t share, std::unique_lock<std::mutex> lock) {
    const int slot = posting.slots_given++;
    ++posting.workers_inside;
    lock.unlock();
    posting.chunks.run(slot, share);
    // The posting may be gone as soon as it is left, so the news goes through the board.
    if (--posting.workers_inside == 0) {
      ++departures_;
      departures_.notify_all();
    }
  }

  std::mutex mutex_;
  Posting* first_ = nullptr;
  int workers_called_ = 0;  // Serving, or on their way.
  std::atomic<unsigned> workers_seen_ = 0;
  std::atomic<unsigned> departures_ = 0;
  alignas(cache_line) std::atomic<unsigned> posts_ = 0;
};

void run_together(Chunks& chunks, const std::function<void()>& meanwhile) {
  Posting posting{chunks, static_cast<int>(std::min<std::int64_t>(count(), chunks.size()))};
  {
    const ForkDelay delay;  // The first post makes the board and the workers.
    Board::get().post(posting);
  }
  chunks.run(0, 0);
  Board::get().withdraw(posting, meanwhile);
  chunks.pass_on_failure();
}

}  // namespace

void for_each_chunk(std::int64_t total, std::int64_t grain, Body body, Dealing dealing,
                    const std::function<void()>& meanwhile) {
  grain = std::max<std::int64_t>(grain, 1);
  if (total > grain && count() > 1) {
    Chunks chunks(total, grain, body, dealing == Dealing::ByThread ? count() : 1);
    return run_together(chunks, meanwhile);
  }
  for (std::int64_t begin = 0, end = 0; begin < total; begin = end) {
    end = begin + std::min(grain, total - begin);
    body(begin, end, 0);
  }
}

}  // namespace percuda::threads
