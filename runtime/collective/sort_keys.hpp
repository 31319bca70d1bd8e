#pragma once

// Both sides sort by radix: one stable pass for each byte of a key, from the lowest.

#include "src/prelude/base.hpp"

namespace pc::sort {

constexpr int digit_bits = 8;
constexpr int digits = 1 << digit_bits;

// On a GPU.
constexpr int threads = 384;
constexpr int keys_of_thread = 15;
constexpr int tile = threads * keys_of_thread;

// Turns the bits of a number into an unsigned key that has the wanted order, and back.
template <class Key>
struct Coding {
  static constexpr Key sign = Key{1} << (sizeof(Key) * 8 - 1);

  Key flips_if_signed;  // These two have the same highest bit.
  Key flips_otherwise;
  Key greatest_magnitude;  // Those above it are NaN.
  Key minus_zero;          // The keys of two numbers that are equal, so must stay in their order.
  Key zero;

  PC_FUNCTION Key key(Key bits) const { return bits ^ (bits & sign ? flips_if_signed : flips_otherwise); }
  PC_FUNCTION Key bits(Key key) const {
    return key ^ ((key ^ flips_otherwise) & sign ? flips_if_signed : flips_otherwise);
  }
  PC_FUNCTION bool is_nan(Key bits) const { return static_cast<Key>(bits & ~sign) > greatest_magnitude; }
  PC_FUNCTION Key rank(Key key) const { return key == minus_zero ? zero : key; }
  PC_FUNCTION u32 digit(Key key, int place) const { return rank(key) >> place * digit_bits & (digits - 1); }
};

struct Pass {
  int place;
  bool reads_bits;  // Between passes, memory holds keys.
  bool writes_bits;
};

}  // namespace pc::sort
