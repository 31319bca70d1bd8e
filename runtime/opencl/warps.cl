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

// All threads of the block call this, even those that have ended. It says whether any has not.
PC_INLINE bool pc_take_turn(__local pc_Warp* warps, pc_Meeting* meeting) {
  __local pc_Warp* const own = warps + pc_thread() / 32;
  own->bits[pc_lane()] = meeting->bits;
  own->states[pc_lane()] = meeting->state;
  own->sources[pc_lane()] = meeting->source;
  pc_barrier_together();
  if (pc_lane() == 0) pc_serve_warp(own, min(pc_threads() - pc_thread(), 32u));
  pc_barrier_together();
  uint going = 0, waiting = 0, votes = 0;
  for (uint warp = 0; warp * 32 < pc_threads(); ++warp) {
    going += warps[warp].going;
    waiting += warps[warp].waiting;
    votes += warps[warp].votes;
  }
  const bool is_of_warp = meeting->state > pc_at_barrier;
  const bool is_over = is_of_warp | ((meeting->state == pc_at_barrier) & (going == 0));
  const long exchanged = own->bits[pc_lane()];
  meeting->bits = is_over ? (is_of_warp ? exchanged : votes) : meeting->bits;
  meeting->state = is_over ? pc_goes_on : meeting->state;
  return going + waiting != 0;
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

