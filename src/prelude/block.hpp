#pragma once

// Runs a block on one processor. Each thread runs until it comes to a meeting and posts what it waits for.
// A warp goes on alone through its shuffles and ballots, and the block together through its barriers.

#include "src/prelude/base.hpp"
#include "src/prelude/warp.hpp"

namespace pc {

struct Post {
  enum class State { Starting, AtBarrier, AtShuffle, AtBallot, Ended, Halted };

  State state = State::Starting;
  int meeting = 0;  // Its number in the kernel.
  int source = 0;   // The lane that a shuffle reads.
  i128 bits = 0;    // What the thread brings, and then what it gets.

  template <class Value>
  PC_FUNCTION void wait(State at, int number, Value brought, int lane = 0) {
    *this = {at, number, lane};
    __builtin_memcpy(&bits, &brought, sizeof brought);
  }
  template <class Value>
  PC_FUNCTION Value take() const {
    Value value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
  }

  PC_FUNCTION bool waits_for_warp() const { return state == State::AtShuffle || state == State::AtBallot; }
  PC_FUNCTION bool waits() const { return state == State::AtBarrier || waits_for_warp(); }
  PC_FUNCTION bool is_with(const Post& other) const {
    return state == other.state && (!waits() || meeting == other.meeting);
  }
};

PC_FUNCTION bool are_together(const Post* posts, int count) {
  for (int thread = 1; thread < count; ++thread) {
    if (!posts[thread].is_with(posts[0])) return false;
  }
  return true;
}

// A lane that the warp lacks gives the reader's own value.
PC_FUNCTION void exchange(Post* warp, int lanes) {
  i128 brought[warp_size];  // NOLINT(modernize-avoid-c-arrays): no system headers here.
  i64 votes = 0;
  for (int lane = 0; lane < lanes; ++lane) {
    brought[lane] = warp[lane].bits;
    votes |= i64{brought[lane] != 0} << lane;
  }
  for (int lane = 0; lane < lanes; ++lane) {
    Post& post = warp[lane];
    if (post.state == Post::State::AtBallot) {
      post.wait(post.state, post.meeting, votes);
    } else if (post.source < lanes) {
      post.bits = brought[post.source];
    }
  }
}

// Whether every thread has ended. If not, the posts show where they are stuck. `resume` runs one thread, and
// `pass_barrier` is told when all have come to one.
template <class Resume, class PassBarrier>
PC_FUNCTION bool run_block(Post* posts, int threads, Resume resume, PassBarrier pass_barrier) {
  for (int thread = 0; thread < threads; ++thread) posts[thread] = {};
  while (true) {
    for (int first = 0; first < threads; first += warp_size) {
      const int lanes = threads - first < warp_size ? threads - first : warp_size;
      while (true) {
        for (int lane = 0; lane < lanes; ++lane) resume(first + lane);
        if (!posts[first].waits_for_warp() || !are_together(posts + first, lanes)) break;
        exchange(posts + first, lanes);
      }
    }
    if (!are_together(posts, threads)) return false;
    if (posts[0].state != Post::State::AtBarrier) return posts[0].state == Post::State::Ended;
    pass_barrier();
  }
}

// A thread that waits in vain, in a block that is stuck.
PC_FUNCTION int first_waiting(const Post* posts, int threads) {
  int first = 0;
  for (int thread = threads; thread-- > 0;) {
    const bool says_more = posts[thread].waits_for_warp() || !posts[first].waits_for_warp();
    if (posts[thread].waits() && says_more) first = thread;
  }
  return first;
}

// What threads keep while they wait, which may be too much for a stack. Null if there is no memory.
template <class Frame>
struct Frames {
  explicit Frames(int threads) : of(static_cast<Frame*>(__builtin_calloc(threads, sizeof(Frame)))) {}
  Frames(const Frames&) = delete;
  Frames& operator=(const Frames&) = delete;
  ~Frames() { __builtin_free(of); }

  Frame* of;
};

}  // namespace pc
