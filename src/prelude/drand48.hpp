#pragma once

// Perl's `rand`. It is POSIX's drand48 on every platform: a linear congruential generator modulo 2**48.

#include "src/prelude/base.hpp"

namespace pc {

inline constexpr u64 drand48_multiplier = 0x5DEECE66D;
inline constexpr u64 drand48_increment = 11;
inline constexpr u64 drand48_mask = (u64{1} << 48) - 1;

// `srand` puts the low 32 bits of its seed above these 16.
inline constexpr u64 drand48_low_bits = 0x330E;
PC_FUNCTION u64 drand48_seeded(u64 seed) { return u64{u32(seed)} << 16 | drand48_low_bits; }

PC_FUNCTION double drand48_fraction(u64 state) {
  return static_cast<double>(static_cast<i64>(state & drand48_mask)) * 0x1p-48;
}

// The state after `draws` steps, in constant time.
PC_FUNCTION u64 drand48_jump(u64 state, u64 draws) {
  // The step is s -> a * s + c. Composing it with itself gives the maps for 2, 4, 8, ... steps.
  constexpr int squarings = 10;
  u64 a = drand48_multiplier;
  u64 c = drand48_increment;
  for (int bit = 0; bit < squarings; ++bit) {
    state = (draws >> bit & 1) != 0 ? a * state + c : state;
    c *= a + 1;
    a *= a;
  }
  // Now a is 1 + d, where 2**12 divides d. So k steps add (d * s + c) * (a**k - 1) / d, and the binomial
  // series of that quotient ends after four terms, as d**4 is zero.
  constexpr u64 inverse_of_three = 0xAAAAAAAAAAAAAAAB;
  const u64 d = a - 1;
  const u64 k = draws >> squarings;
  const u64 pairs = k * (k - 1) / 2;
  const u64 triples = pairs * (k - 2) * inverse_of_three;
  const u64 quadruples = triples * (k - 3) / 4;
  return (state + (d * state + c) * (k + d * (pairs + d * (triples + d * quadruples)))) & drand48_mask;
}

// What `rand` gives once `draws` numbers have been drawn since the state was `start`.
PC_FUNCTION double drand48_at(u64 start, u64 draws) {
  return drand48_fraction(drand48_jump(start, draws + 1));
}

// How far a plain kernel has come in the sequence. See ir::Generator.
struct Generator {
  u64 start = 0;
  u64 draws = 0;
};

}  // namespace pc
