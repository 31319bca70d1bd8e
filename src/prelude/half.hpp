#pragma once

#include "src/prelude/base.hpp"

namespace pc {

// An IEEE half float. It is only stored; arithmetic is done in a wider type.
struct Half {
  u16 bits;

  Half() = default;
  PC_FUNCTION explicit Half(double value) : bits(round(value)) {}
  PC_FUNCTION explicit operator double() const {
    const u64 sign = static_cast<u64>(bits >> 15) << 63;
    const u64 rest = bits & 0x7FFF;
    if (rest < 0x400) return bit_cast<double>(sign | bit_cast<u64>(static_cast<double>(rest) * 0x1p-24));
    const u64 rebias = rest < 0x7C00 ? 1023 - 15 : 2047 - 31;
    return bit_cast<double>(sign | ((rest << 42) + (rebias << 52)));
  }
  PC_FUNCTION explicit operator float() const { return static_cast<float>(static_cast<double>(*this)); }

 private:
  // Rounds once, to nearest, ties to even.
  static PC_FUNCTION u16 round(double value) {
    const u64 sign = bit_cast<u64>(value) >> 48 & 0x8000;
    const u64 rest = bit_cast<u64>(value) << 1 >> 1;
    const auto size = bit_cast<double>(rest);
    if (!(size < 65520)) return static_cast<u16>(sign | (size >= 65520 ? 0x7C00 : 0x7E00));
    // Doubles near 2**28 are as far apart as the subnormal halves, so the sum does the rounding.
    if (size < 0x1p-14) return static_cast<u16>(sign | (bit_cast<u64>(size + 0x1p28) & 0x7FF));
    const u64 rounded = (rest + (1ULL << 41) - 1 + (rest >> 42 & 1)) >> 42;
    return static_cast<u16>(sign | (rounded - ((1023 - 15) << 10)));
  }
};

}  // namespace pc
