#pragma once

// Perl's whole number tower, on boxed numbers: a value moves between signed, unsigned and floating point
// just as it does in perl's own operators.

#include "src/prelude/boxed.hpp"

namespace pc {

// The integer that `%` and the bit operators take a number for: truncated, and clamped to perl's integers.
PC_FUNCTION i128 saturated(Boxed number) {
  if (number.tag != Tag::Fraction) return unbox_integer(number);
  const double value = unbox_fraction(number);
  if (value >= 0x1p64) return ~0ULL;
  if (value >= 0) return static_cast<u64>(value);
  if (value > -0x1p63) return static_cast<i64>(value);
  return value < 0 ? -(static_cast<i128>(1) << 63) : 0;
}

PC_FUNCTION bool is_whole_below(double value, double limit) {
  return absolute(value) < limit && static_cast<double>(static_cast<i64>(value)) == value;
}

// Perl computes with a whole double as an integer, unless it is too large to be sure of its last digit.
PC_FUNCTION bool counts_as_integer(Boxed number) {
  return number.tag != Tag::Fraction || is_whole_below(unbox_fraction(number), 0x1p53);
}
PC_FUNCTION bool count_as_integers(Boxed left, Boxed right) {
  return counts_as_integer(left) && counts_as_integer(right);
}

// `+` and `-` of two doubles go further than that.
PC_FUNCTION bool add_as_integers(Boxed left, Boxed right) {
  if (left.tag != Tag::Fraction || right.tag != Tag::Fraction) return count_as_integers(left, right);
  const double one = unbox_fraction(left);
  const double other = unbox_fraction(right);
  return (is_whole_below(one, 0x1p62) || one == -0x1p62) &&
         (is_whole_below(other, 0x1p62) || other == -0x1p62);
}

// Of a result whose size fits 64 bits.
PC_FUNCTION Boxed integer_or_rounded(i128 value) {
  return is_perl_integer(value) ? box_integer(value) : box_fraction(convert<double>(value));
}

PC_FUNCTION bool size_fits(i128 value) { return (value < 0 ? -value : value) >> 64 == 0; }

PC_LONG_FUNCTION Boxed boxed_add(Boxed left, Boxed right) {
  if (add_as_integers(left, right)) {
    const i128 sum = saturated(left) + saturated(right);
    if (size_fits(sum)) return integer_or_rounded(sum);
  }
  return box_fraction(unbox_fraction(left) + unbox_fraction(right));
}

PC_LONG_FUNCTION Boxed boxed_subtract(Boxed left, Boxed right) {
  if (add_as_integers(left, right)) {
    const i128 difference = saturated(left) - saturated(right);
    if (size_fits(difference)) return integer_or_rounded(difference);
  }
  return box_fraction(unbox_fraction(left) - unbox_fraction(right));
}

PC_LONG_FUNCTION Boxed boxed_multiply(Boxed left, Boxed right) {
  if (count_as_integers(left, right)) {
    const i128 one = saturated(left);
    const i128 other = saturated(right);
    if (multiply_fits(magnitude(one), magnitude(other))) return integer_or_rounded(one * other);
  }
  return box_fraction(mul(unbox_fraction(left), unbox_fraction(right)));
}

// A quotient is an integer only where a double might not hold it.
PC_LONG_FUNCTION Boxed boxed_divide(Boxed left, Boxed right) {
  if (left.tag != Tag::Fraction && magnitude(saturated(left)) > 1ULL << 53 && counts_as_integer(right)) {
    const u64 top = magnitude(saturated(left));
    const u64 bottom = magnitude(saturated(right));
    if (bottom != 0 && top % bottom == 0) {
      const i128 size = top / bottom;
      return integer_or_rounded((saturated(left) < 0) == (saturated(right) < 0) ? size : -size);
    }
  }
  return box_fraction(unbox_fraction(left) / unbox_fraction(right));
}

PC_FUNCTION bool size_is_integer(Boxed number) {
  return number.tag != Tag::Fraction || absolute(unbox_fraction(number)) < 0x1p64;
}
PC_FUNCTION u64 size_of(Boxed number) {
  return number.tag == Tag::Fraction ? static_cast<u64>(absolute(unbox_fraction(number)))
                                     : magnitude(unbox_integer(number));
}

// What `%` divides by. Perl truncates it, or rounds it if only the dividend is past 64 bits.
PC_LONG_FUNCTION double modulus_size(Boxed left, Boxed right) {
  const double size = absolute(unbox_fraction(right));
  if (!size_is_integer(right)) return size;
  return size_is_integer(left) || counts_as_integer(right) ? truncate(size) : truncate(size + 0.5);
}

PC_LONG_FUNCTION Boxed boxed_modulo(Boxed left, Boxed right) {
  const bool is_negative = unbox_fraction(right) < 0;
  const bool signs_differ = (unbox_fraction(left) < 0) != is_negative;
  if (size_is_integer(left) && size_is_integer(right)) {
    const u64 divisor = size_of(right);
    const u64 rest = divisor == 0 ? 0 : size_of(left) % divisor;
    const i128 size = signs_differ && rest != 0 ? divisor - rest : rest;
    return integer_or_rounded(is_negative ? -size : size);
  }
  const double divisor = modulus_size(left, right);
  const double rest = PC_MATH(fmod)(absolute(unbox_fraction(left)), divisor);
  const double size = signs_differ && rest != 0 ? divisor - rest : rest;
  return box_fraction(is_negative ? -size : size);
}

// Perl multiplies out a power of integers: in doubles if the base is a power of two, and else in 64 bits if
// it is sure to fit them.
PC_LONG_FUNCTION Boxed boxed_power(Boxed base, Boxed exponent) {
  if (count_as_integers(base, exponent) && saturated(exponent) >= 0) {
    const u64 size = magnitude(saturated(base));
    const u64 times = magnitude(saturated(exponent));
    const bool is_negative = saturated(base) < 0 && times % 2 != 0;
    if ((size & (size - 1)) == 0) {
      const double result = power(static_cast<double>(size), static_cast<double>(times));
      return box_fraction(is_negative ? -result : result);
    }
    if (times <= 64 && power_is_exact(size, static_cast<int>(times))) {
      i128 result = 1;
      for (u64 factor = 0; factor < times; ++factor) result *= size;
      return integer_or_rounded(is_negative ? -result : result);
    }
  }
  return box_fraction(library_power(unbox_fraction(base), unbox_fraction(exponent)));
}

PC_FUNCTION Boxed boxed_negate(Boxed number) {
  return number.tag == Tag::Fraction ? box_fraction(-unbox_fraction(number))
                                     : integer_or_rounded(-unbox_integer(number));
}

PC_LONG_FUNCTION Boxed boxed_absolute(Boxed number) {
  return counts_as_integer(number) ? box_integer(magnitude(saturated(number)))
                                   : box_fraction(absolute(unbox_fraction(number)));
}

PC_FUNCTION Boxed boxed_truncate(Boxed number) {
  const double value = unbox_fraction(number);
  const bool fits = number.tag != Tag::Fraction || (value > -0x1p63 && value < 0x1p64);
  return fits ? box_integer(saturated(number)) : number;
}

// As `<=>`, with 2 if either is NaN.
PC_LONG_FUNCTION i64 boxed_order(Boxed left, Boxed right) {
  if (left.tag != Tag::Fraction && right.tag != Tag::Fraction) {
    return static_cast<i64>(unbox_integer(left) > unbox_integer(right)) -
           static_cast<i64>(unbox_integer(left) < unbox_integer(right));
  }
  const double one = unbox_fraction(left);
  const double other = unbox_fraction(right);
  if (one == other) return 0;
  if (one < other) return -1;
  return one > other ? 1 : 2;
}

// List::Util's `sum` and `product` keep to signed integers, and go on in doubles after anything else. Among
// those they mistake an integer from 2**63 on for a negative one.
PC_FUNCTION bool is_signed_integer(Boxed number) {
  return number.tag == Tag::Negative || (number.tag == Tag::Natural && unbox_signed(number) >= 0);
}
PC_LONG_FUNCTION Boxed boxed_sum(Boxed left, Boxed right) {
  if (is_signed_integer(left) && right.tag != Tag::Fraction &&
      add_fits(unbox_signed(left), unbox_signed(right)))
    return box_integer(unbox_signed(left) + unbox_signed(right));
  return box_fraction(unbox_fraction(left) + unbox_fraction(right));
}
PC_LONG_FUNCTION Boxed boxed_product(Boxed left, Boxed right) {
  // It leaves the integers after -1 too.
  if (is_signed_integer(left) && unbox_signed(left) != -1 && right.tag != Tag::Fraction &&
      multiply_fits(unbox_signed(left), unbox_signed(right)))
    return box_integer(unbox_signed(left) * unbox_signed(right));
  return box_fraction(mul(unbox_fraction(left), unbox_fraction(right)));
}

// From 1e15 on, perl prints an integer and a double differently, and from 2**53 on they differ in value. So
// such a double cannot stand for a number that perl may hold as an integer.
PC_FUNCTION bool may_hide_integer(double value) {
  return absolute(value) >= 1e15 && absolute(value) <= 0x1p64 && value == truncate(value);
}

}  // namespace pc
