// ---- Warps of 32 threads, in local memory ----

enum { pc_goes_on, pc_has_ended, pc_at_barrier, pc_at_shuffle, pc_at_match, pc_at_ballot };

typedef struct {
  long bits;  // What the thread brings, and then what it gets.
  int state;
  int source;  // The lane that a shuffle reads.
} pc_Meeting;

typedef struct {
  long bits[32];
  uchar states[32];
  uchar sources[32];
  // How many lanes go on, how many wait at the barrier, and how many of those brought a true value.
  uchar going;
  uchar waiting;
  uchar votes;
} pc_Warp;

#define pc_thread() \
  ((uint)((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0)))
#define pc_threads() ((uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)))
#define pc_lane() (pc_thread() % 32)

#define pc_end() ((pc_Meeting){0, pc_has_ended, 0})
#define pc_barrier() pc_count(0)
#define pc_count(condition) ((pc_Meeting){condition, pc_at_barrier, 0})
#define pc_shuffle(bits, source) ((pc_Meeting){bits, pc_at_shuffle, source})
#define pc_match(bits) ((pc_Meeting){bits, pc_at_match, 0})
#define pc_ballot(condition) ((pc_Meeting){condition, pc_at_ballot, 0})

// Every lane has stopped, so those that are not at a shuffle or a vote by now will not come to it.
__attribute__((noinline)) void pc_serve_warp(__local pc_Warp* warp, uint lanes) {
  long brought[32];
  uint going = 0, waiting = 0, votes = 0, differing = 0;
  for (uint lane = 0; lane < lanes; ++lane) {
    brought[lane] = warp->bits[lane];
    going |= (uint)(warp->states[lane] > pc_at_barrier) << lane;
    waiting |= (uint)(warp->states[lane] == pc_at_barrier) << lane;
    votes |= (uint)(brought[lane] != 0) << lane;
    differing |= brought[lane] != brought[0];
  }
  for (uint lane = 0; lane < lanes && going != 0; ++lane) {
    const uint state = warp->states[lane];
    if (state == pc_at_shuffle && warp->sources[lane] < lanes)
      warp->bits[lane] = brought[warp->sources[lane]];
    if (state == pc_at_ballot) warp->bits[lane] = votes & going;
    if (state != pc_at_match) continue;
    uint alike = going;
    for (uint other = 0; other < lanes && differing; ++other)
      alike &= ~((uint)(brought[other] != brought[lane]) << other);
    warp->bits[lane] = alike;
  }
  warp->going = popcount(going);
  warp->waiting = popcount(waiting);
  warp->votes = popcount(votes & waiting);
}

typedef struct {
  uint going, waiting, votes;
} pc_Count;

PC_INLINE void pc_post(__local pc_Warp* warps, uint thread, const pc_Meeting* meeting) {
  warps[thread / 32].bits[thread % 32] = meeting->bits;
  warps[thread / 32].states[thread % 32] = meeting->state;
  warps[thread / 32].sources[thread % 32] = meeting->source;
}

PC_INLINE pc_Count pc_count_block(__local pc_Warp* warps, uint threads) {
  pc_Count all = {0, 0, 0};
  for (uint warp = 0; warp * 32 < threads; ++warp) {
    all.going += warps[warp].going;
    all.waiting += warps[warp].waiting;
    all.votes += warps[warp].votes;
  }
  return all;
}

// A barrier is over only when no warp goes on by itself.
PC_INLINE void pc_collect(__local pc_Warp* warps, uint thread, pc_Count all, pc_Meeting* meeting) {
  const bool is_of_warp = meeting->state > pc_at_barrier;
  const bool is_over = is_of_warp | ((meeting->state == pc_at_barrier) & (all.going == 0));
  const long exchanged = warps[thread / 32].bits[thread % 32];
  meeting->bits = is_over ? (is_of_warp ? exchanged : all.votes) : meeting->bits;
  meeting->state = is_over ? pc_goes_on : meeting->state;
}

// For a work-item that runs the whole block. It says whether any thread has not ended.
__attribute__((noinline)) bool pc_serve_block(__local pc_Warp* warps, pc_Meeting* meetings, uint threads) {
  for (uint thread = 0; thread < threads; ++thread) pc_post(warps, thread, meetings + thread);
  for (uint first = 0; first < threads; first += 32) pc_serve_warp(warps + first / 32, min(threads - first, 32u));
  const pc_Count all = pc_count_block(warps, threads);
  for (uint thread = 0; thread < threads; ++thread) pc_collect(warps, thread, all, meetings + thread);
  return all.going + all.waiting != 0;
}

// The same for work-items, which all call it, even those whose threads have ended.
PC_INLINE bool pc_take_turn(__local pc_Warp* warps, pc_Meeting* meeting) {
  pc_post(warps, pc_thread(), meeting);
  pc_barrier_together();
  if (pc_lane() == 0) pc_serve_warp(warps + pc_thread() / 32, min(pc_threads() - pc_thread(), 32u));
  pc_barrier_together();
  const pc_Count all = pc_count_block(warps, pc_threads());
  pc_collect(warps, pc_thread(), all, meeting);
  return all.going + all.waiting != 0;
}

// For threads that all come to the same meeting.
PC_INLINE long pc_meet_together(__local pc_Warp* warps, pc_Meeting meeting) {
  pc_take_turn(warps, &meeting);
  return meeting.bits;
}

PC_INLINE long pc_shuffle_in(__local pc_Warp* own, long bits, int source) {
  own->bits[pc_lane()] = bits;
  barrier(CLK_LOCAL_MEM_FENCE);
  bits = own->bits[source];
  barrier(CLK_LOCAL_MEM_FENCE);
  return bits;
}

#define pc_count_together(condition) pc_meet_together(warps, pc_count(condition))
#define pc_shuffle_together(bits, source) pc_shuffle_in(warps + pc_thread() / 32, bits, source)

