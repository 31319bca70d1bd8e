#pragma once

// What serial code needs to draw perl's random numbers quickly. Only Clang compiles it.

namespace pc {

[[gnu::const, gnu::noinline]] static u64 drand48_seek(u64 start, u64 draws) {
  return drand48_jump(start, draws);
}

// Remembers the last draw, so that the next in the sequence takes one step and no jump.
struct Drand48Cursor {
  Generator place;
  u64 state = 0;

  // As drand48_at.
  PC_FUNCTION double at(u64 start, u64 draws) {
    if (__builtin_expect(start != place.start || draws != place.draws, false))
      state = drand48_seek(start, draws);
    place = {start, draws + 1};
    state = drand48_multiplier * state + drand48_increment;
    return drand48_fraction(state);
  }
};

}  // namespace pc
