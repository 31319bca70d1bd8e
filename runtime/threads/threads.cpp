// A caller posts its loop on a board and starts on it at once. Workers join whichever loops are posted. So a
// caller never waits for a worker to wake, or to finish another caller's loop: only for chunks of its own.

#include "runtime/threads/threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <exception>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "runtime/threads/fork_safe.hpp"
#include "runtime/threads/workers.hpp"

namespace percuda::threads {
namespace {

using Body = FunctionRef<void(std::int64_t, std::int64_t, int)>;

constexpr std::size_t cache_line = 64;

using Clock = std::chrono::steady_clock;

// The serial code between two loops is often shorter than it takes to put threads to sleep and wake them.
constexpr std::chrono::microseconds time_to_linger(1000);

// Spins until the condition holds, or the time is up. It soon makes way for any thread that has no core.
template <class Condition>
bool spin_until(const Condition& condition, Clock::duration patience = time_to_linger) {
  constexpr std::chrono::microseconds time_before_yielding(50);
  constexpr int spins_between_clocks = 16;
  if (condition()) return true;
  const Clock::time_point start = Clock::now();
  for (Clock::duration waited{}; waited < patience; waited = Clock::now() - start) {
    if (waited > time_before_yielding) std::this_thread::yield();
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
  for (const auto start = Clock::now(); !condition(); meanwhile()) {
    std::this_thread::sleep_for(std::min(longest_sleep, (Clock::now() - start) / 32));
  }
}

class Chunks {
 public:
  Chunks(std::int64_t total, std::int64_t grain, Body body, int shares)
      : total_(total), grain_(grain), size_((total - 1) / grain + 1), body_(body), shares_(shares) {
    std::uint64_t begin = 0;
    for (int at = 0; at < shares; ++at) {
      shares_[at].next.store(begin, std::memory_order_relaxed);
      shares_[at].end = begin += size_ / shares + (at < size_ % shares ? 1 : 0);
    }
  }

  std::int64_t size() const { return size_; }
  bool all_taken() const { return all_taken_.load(std::memory_order_relaxed); }

  void run(int slot) noexcept {
    const std::size_t first_share = slot % shares_.size();
    // A thread that has no share gives the others time to come for theirs.
    if (static_cast<std::int64_t>(first_share) >= size_)
      spin_until([&] { return all_taken(); }, std::chrono::microseconds(5));
    try {
      for (std::size_t step = 0; step < shares_.size() && !all_taken(); ++step) {
        run_share(shares_[(first_share + step) % shares_.size()], slot);
      }
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
    if (!all_taken()) all_taken_.store(true, std::memory_order_relaxed);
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
  std::atomic<int> slots_given = 1;  // Counted only if there are fewer than threads.

  int helpers() const { return static_cast<int>(std::min<std::int64_t>(slots, chunks.size())) - 1; }
};

// It has no lock, and no line of the cache that several workers write. A worker says on its own seat which
// place it enters, and then looks whether that is still open. A caller closes its place, and then looks at
// the seats.
class Board {
 public:
  // Never destroyed, as workers may outlive main. A forked child has none of its parent's loops or workers.
  static Board& get() {
    static auto* const board = [] {
      auto* const fresh = new Board;
      pthread_atfork(nullptr, nullptr, [] {
        std::destroy_at(&get());
        std::construct_at(&get());
      });
      return fresh;
    }();
    return *board;
  }

  // Gives its place, or nothing if so many loops run already that the caller may as well work alone.
  std::optional<int> post(Posting& posting) {
    const std::optional<int> number = take_place();
    if (!number) return number;
    places_.at(*number).posting = &posting;
    ++places_.at(*number).ticket;
    const int demand = std::min(demand_ += posting.helpers(), count_of_process() - 1);
    for (int called = workers_called_; called < demand;) {
      if (!workers_called_.compare_exchange_weak(called, demand)) continue;
      if (!start_on_workers([] { get().serve(); }, demand - called)) workers_called_ -= demand - called;
      break;
    }
    return number;
  }

  // Returns when no worker is inside the loop, and none can enter.
  void withdraw(int number, const std::function<void()>& meanwhile) {
    Place& place = places_.at(number);
    ++place.ticket;
    const auto is_empty = [&] {
      return std::ranges::none_of(seats_, [&](const Seat& seat) { return seat.inside == &place; });
    };
    if (!spin_until(is_empty)) {
      if (meanwhile) poll_until(is_empty, meanwhile);
      ++callers_asleep_;
      for (unsigned seen = departures_; !is_empty(); seen = departures_) departures_.wait(seen);
      --callers_asleep_;
    }
    demand_ -= place.posting->helpers();
    places_taken_ &= ~(std::uint64_t{1} << number);
  }

 private:
  static constexpr int most_places = 64;
  using Tickets = std::array<std::uint64_t, most_places>;  // By place: the last that a worker has served.

  struct alignas(cache_line) Place {
    std::atomic<std::uint64_t> ticket = 0;  // Odd while the place is open.
    Posting* posting = nullptr;
  };
  struct alignas(cache_line) Seat {
    std::atomic<const Place*> inside = nullptr;
  };

  std::optional<int> take_place() {
    for (std::uint64_t taken = places_taken_; std::countr_one(taken) < most_places;) {
      const int number = std::countr_one(taken);
      if (!places_taken_.compare_exchange_weak(taken, taken | std::uint64_t{1} << number)) continue;
      for (int used = places_used_;
           used <= number && !places_used_.compare_exchange_weak(used, number + 1);) {
      }
      return number;
    }
    return std::nullopt;
  }

  std::optional<int> find_new_loop(const Tickets& served) const {
    for (int number = 0; number < places_used_; ++number) {
      const std::uint64_t ticket = places_.at(number).ticket;
      if (ticket % 2 == 1 && ticket != served.at(number)) return number;
    }
    return std::nullopt;
  }

  // A worker lingers, as the next step of a time loop comes sooner than it could be called back.
  void serve() {
    thread_local const int worker = 1 + workers_seen_++ % (count_of_process() - 1);
    for (Tickets served{};;) {
      std::optional<int> number;
      if (!spin_until([&] { return (number = find_new_loop(served)).has_value(); })) {
        // A caller that posts just now may still count on this worker.
        --workers_called_;
        if (!find_new_loop(served)) return;
        ++workers_called_;
        continue;
      }
      const Place& place = places_.at(*number);
      seats_[worker].inside = &place;
      if (const std::uint64_t ticket = place.ticket; ticket % 2 == 1) {
        served.at(*number) = ticket;
        work_on(*place.posting, worker);
      }
      seats_[worker].inside = nullptr;
      if (callers_asleep_ == 0) continue;
      ++departures_;
      departures_.notify_all();
    }
  }

  static void work_on(Posting& posting, int worker) {
    const int slot = posting.slots == count_of_process() ? worker : posting.slots_given++;
    if (slot < posting.slots) posting.chunks.run(slot);
  }

  std::array<Place, most_places> places_;
  // Workers read these in every loop, and they seldom change.
  std::vector<Seat> seats_ = std::vector<Seat>(count_of_process());
  std::atomic<int> places_used_ = 0;
  std::atomic<int> callers_asleep_ = 0;
  std::atomic<int> workers_seen_ = 0;
  std::atomic<unsigned> departures_ = 0;
  alignas(cache_line) std::atomic<std::uint64_t> places_taken_ = 0;
  std::atomic<int> demand_ = 0;          // For workers, of all the posted loops.
  std::atomic<int> workers_called_ = 0;  // Serving, or on their way.
};

void run_together(Chunks& chunks, const std::function<void()>& meanwhile) {
  Posting posting{chunks, count()};
  std::optional<int> place;
  {
    const ForkDelay delay;  // The first post makes the board and the workers.
    place = Board::get().post(posting);
  }
  chunks.run(0);
  if (place) Board::get().withdraw(*place, meanwhile);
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
