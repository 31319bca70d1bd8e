// A caller posts its loop on a board and starts on it at once. Workers join whichever loops are posted. So a
// caller never waits for a worker to wake, or to finish another caller's loop: only for chunks of its own.

#include "runtime/threads/threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "runtime/threads/workers.hpp"

namespace percuda::threads {
namespace {

using Body = FunctionRef<void(std::int64_t, std::int64_t, int)>;

constexpr std::size_t cache_line = 64;

class Chunks {
 public:
  Chunks(std::int64_t total, std::int64_t grain, Body body)
      : total_(total), grain_(grain), size_((total - 1) / grain + 1), body_(body) {}

  std::int64_t size() const { return size_; }
  bool all_taken() const { return std::cmp_greater_equal(next_.load(std::memory_order_relaxed), size_); }

  void run(int slot) noexcept {
    try {
      for (std::int64_t chunk = take(); chunk < size_; chunk = take()) {
        const std::int64_t begin = chunk * grain_;
        body_(begin, begin + std::min(grain_, total_ - begin), slot);
      }
    } catch (...) {
      next_ = size_;
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  void pass_on_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  // The count is unsigned, as each thread takes one past the end.
  std::int64_t take() {
    return static_cast<std::int64_t>(
        std::min<std::uint64_t>(next_.fetch_add(1, std::memory_order_relaxed), size_));
  }

  std::int64_t total_;
  std::int64_t grain_;
  std::int64_t size_;
  Body body_;
  alignas(cache_line) std::atomic<std::uint64_t> next_ = 0;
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
    std::unique_lock lock(mutex_);
    *link_to(nullptr) = &posting;
    const int wanted = std::min(posting.slots - 1, count() - 1 - workers_called_);
    if (wanted == 0) return;
    workers_called_ += wanted;
    lock.unlock();
    const int started = start_on_workers([] { get().serve(); }, wanted);
    if (started == wanted) return;
    lock.lock();
    workers_called_ -= wanted - started;
  }

  // Returns when no worker is inside the loop, and none can enter.
  void withdraw(Posting& posting) {
    std::unique_lock lock(mutex_);
    *link_to(&posting) = posting.next;
    lock.unlock();
    // The last chunks often end sooner than a sleeping thread can wake.
    for (int spins = 0; spins < 200 && posting.workers_inside > 0; ++spins) std::this_thread::yield();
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

  void serve() {
    std::unique_lock lock(mutex_);
    while (Posting* const posting = oldest_with_work()) {
      const int slot = posting->slots_given++;
      ++posting->workers_inside;
      lock.unlock();
      posting->chunks.run(slot);
      // The posting may be gone as soon as it is left, so the news goes through the board.
      if (--posting->workers_inside == 0) {
        ++departures_;
        departures_.notify_all();
      }
      lock.lock();
    }
    --workers_called_;
  }

  std::mutex mutex_;
  Posting* first_ = nullptr;
  int workers_called_ = 0;  // Serving, or on their way.
  std::atomic<unsigned> departures_ = 0;
};

void run_together(Chunks& chunks) {
  Posting posting{chunks, static_cast<int>(std::min<std::int64_t>(count(), chunks.size()))};
  Board::get().post(posting);
  chunks.run(0);
  Board::get().withdraw(posting);
  chunks.pass_on_failure();
}

}  // namespace

void for_each_chunk(std::int64_t total, std::int64_t grain, Body body) {
  grain = std::max<std::int64_t>(grain, 1);
  if (total > grain && count() > 1) {
    Chunks chunks(total, grain, body);
    return run_together(chunks);
  }
  for (std::int64_t begin = 0, end = 0; begin < total; begin = end) {
    end = begin + std::min(grain, total - begin);
    body(begin, end, 0);
  }
}

}  // namespace percuda::threads
