#pragma once

// Perl's number rules. Each function is defined for all arguments but a zero divisor; the compiler puts
// the checks before it.

#include "src/prelude/base.hpp"

namespace pc {

template <class Integer>
PC_FUNCTION u64 magnitude(Integer value) {
  return value > 0 ? static_cast<u64>(value) : 0 - static_cast<u64>(value);
}

PC_FUNCTION i64 wrap_add(i64 left, i64 right) { return static_cast<i64>(static_cast<u64>(left) + right); }
PC_FUNCTION i64 wrap_subtract(i64 left, i64 right) {
  return static_cast<i64>(static_cast<u64>(left) - right);
}
PC_FUNCTION i64 wrap_multiply(i64 left, i64 right) {
  return static_cast<i64>(static_cast<u64>(left) * right);
}

// Whether a result stays in its operands' type; for i128, among perl's integers.
PC_FUNCTION bool is_perl_integer(i128 value) {
  return value >= -(static_cast<i128>(1) << 63) && value < static_cast<i128>(1) << 64;
}

#ifdef __CUDACC__
PC_FUNCTION bool add_fits(i64 left, i64 right) {
  const i64 sum = wrap_add(left, right);
  return ((left ^ sum) & (right ^ sum)) >= 0;
}
PC_FUNCTION bool subtract_fits(i64 left, i64 right) {
  return ((left ^ right) & (left ^ wrap_subtract(left, right))) >= 0;
}
PC_FUNCTION bool multiply_fits(i64 left, i64 right) {
  return static_cast<i128>(left) * right == wrap_multiply(left, right);
}
#else
// A processor has a flag for it.
PC_FUNCTION bool add_fits(i64 left, i64 right) { return !__builtin_add_overflow(left, right, &left); }
PC_FUNCTION bool subtract_fits(i64 left, i64 right) { return !__builtin_sub_overflow(left, right, &left); }
PC_FUNCTION bool multiply_fits(i64 left, i64 right) { return !__builtin_mul_overflow(left, right, &left); }
#endif

PC_FUNCTION bool add_fits(u64 left, u64 right) { return left + right >= left; }
PC_FUNCTION bool add_fits(i128 left, i128 right) { return is_perl_integer(left + right); }

PC_FUNCTION bool subtract_fits(u64 left, u64 right) { return left >= right; }
PC_FUNCTION bool subtract_fits(i128 left, i128 right) { return is_perl_integer(left - right); }

PC_FUNCTION bool multiply_fits(u64 left, u64 right) {
  return static_cast<unsigned __int128>(left) * right >> 64 == 0;
}
PC_FUNCTION bool multiply_fits(i128 left, i128 right) {
  return multiply_fits(magnitude(left), magnitude(right)) && is_perl_integer(left * right);
}

// A product that is rounded before it is used, whatever the compiler's flags.
#ifdef __CUDA_ARCH__
PC_FUNCTION double mul(double left, double right) { return __dmul_rn(left, right); }
PC_FUNCTION float mul(float left, float right) { return __fmul_rn(left, right); }
#else
PC_FUNCTION double mul(double left, double right) { return left * right; }
PC_FUNCTION float mul(float left, float right) { return left * right; }
#endif

// Division and remainder under `use integer`: C's, but the least integer over -1 wraps.
template <class Integer>
PC_FUNCTION Integer quotient(Integer left, Integer right) {
  const bool by_minus_one = right <= 0 && right + 1 == 0;
  return by_minus_one ? static_cast<Integer>(0 - static_cast<u64>(left)) : left / right;
}
template <class Integer>
PC_FUNCTION Integer remainder(Integer left, Integer right) {
  return right <= 0 && right + 1 == 0 ? 0 : left % right;
}
PC_FUNCTION i128 remainder(i128 left, i128 right) {
  const i128 rest = magnitude(left) % magnitude(right);
  return left < 0 ? -rest : rest;
}

// `%` takes the sign of its right operand.
template <class Integer>
PC_FUNCTION Integer modulo(Integer left, Integer right) {
  const Integer rest = remainder(left, right);
  return rest != 0 && (rest > 0) != (right > 0) ? rest + right : rest;
}

// A conversion that truncates a fraction and wraps an integer, and is never undefined.
template <class To, class From>
PC_FUNCTION To convert(From value) {
  if constexpr (sizeof(From) == 16 && is_fraction<To>) {
    const auto size = static_cast<To>(magnitude(value));
    return value < 0 ? -size : size;
  } else if constexpr (is_fraction<From> && !is_fraction<To>) {
#ifndef __CUDA_ARCH__
    constexpr auto limit = static_cast<From>(1ULL << (sizeof(To) == 4 ? 31 : 63));
    if (!(value >= -limit && value < limit)) return 0;
#endif
    return sizeof(To) == 4 ? static_cast<To>(value) : static_cast<To>(static_cast<i64>(value));
  } else {
    return static_cast<To>(value);
  }
}

// `/` of integers: perl divides exactly where it can, and in doubles otherwise.
template <class Integer>
PC_FUNCTION double ratio(Integer left, Integer right) {
  if (magnitude(left) <= 1ULL << 53 || magnitude(left) % magnitude(right) != 0) {
    return convert<double>(left) / convert<double>(right);
  }
  const u64 size = magnitude(left) / magnitude(right);
  return (left > 0) == (right > 0) ? static_cast<double>(size) : -static_cast<double>(size);
}

// `int($left / $right)` of integers.
PC_FUNCTION i128 whole_ratio(i128 left, i128 right) {
  const u64 top = magnitude(left);
  const u64 bottom = magnitude(right);
  const bool is_exact = (top | bottom) < 1ULL << 53 || top % bottom == 0;
  const i128 size =
      is_exact ? top / bottom : static_cast<u64>(static_cast<double>(top) / static_cast<double>(bottom));
  return (left > 0) == (right > 0) ? size : -size;
}

// A count of 64 or more shifts everything out, and a negative count shifts the other way.
template <class Word>
PC_FUNCTION Word shift_by(Word value, u64 count, bool leftward) {
  if (leftward) return count < 64 ? static_cast<Word>(static_cast<u64>(value) << count) : 0;
  return count < 64 ? value >> count : value >> (sizeof value * 8 - 1) >> 1;
}
template <class Word>
PC_FUNCTION Word shift_left(Word value, i64 count) {
  return shift_by(value, magnitude(count), count >= 0);
}
template <class Word>
PC_FUNCTION Word shift_right(Word value, i64 count) {
  return shift_by(value, magnitude(count), count < 0);
}

#ifdef __CUDACC__
#define PC_MATH(name) ::name
#else
#define PC_MATH(name) __builtin_##name
#endif

PC_FUNCTION double truncate(double value) { return PC_MATH(trunc)(value); }
PC_FUNCTION float truncate(float value) { return PC_MATH(truncf)(value); }
PC_FUNCTION double absolute(double value) { return PC_MATH(fabs)(value); }
PC_FUNCTION float absolute(float value) { return PC_MATH(fabsf)(value); }

// Perl multiplies out a power of integers when it is sure to fit 64 bits.
PC_FUNCTION bool power_is_exact(u64 base, int exponent) {
  return exponent <= 1 || (exponent <= 64 && base >> (64 / exponent) == 0);
}

// `**`. A GPU's pow is not exact on whole numbers, as perl's is, so those are multiplied out.
PC_FUNCTION double power(double base, double exponent) {
  if (base == truncate(base) && exponent == truncate(exponent) && absolute(exponent) <= 1100) {
    double product = 1;
    double square = base;
    for (auto rest = static_cast<int>(absolute(exponent)); rest != 0; rest /= 2) {
      if (rest % 2 != 0) product *= square;
      square *= square;
    }
    const bool is_power_of_two = bit_cast<u64>(base) << 12 == 0 && absolute(product) <= 0x1p1023;
    if (is_power_of_two) return exponent < 0 ? 1 / product : product;
    if (exponent >= 0 && absolute(product) < 0x1p53) return product;
  }
  return PC_MATH(pow)(base, exponent);
}
PC_FUNCTION float power(float base, float exponent) {
  const bool are_whole = base == truncate(base) && exponent == truncate(exponent);
  return are_whole ? static_cast<float>(power(static_cast<double>(base), static_cast<double>(exponent)))
                   : PC_MATH(powf)(base, exponent);
}

// With the bits of the library's `pow`, which perl calls. A compiler that saw a constant here would compute
// it in some other way.
PC_FUNCTION double library_power(double base, double exponent) {
#ifdef __CUDA_ARCH__
  return power(base, exponent);
#else
  asm("" : "+m"(base), "+m"(exponent));
  return __builtin_pow(base, exponent);
#endif
}

// Whether `pow` is sure to give this correctly rounded result, which is `error` short of the exact one. For
// numbers of a usual size it is off by under 0.52 ulp, so it can differ only near a tie.
PC_FUNCTION bool pow_agrees(double rounded, double error) {
  return rounded + mul(error, 1.04) == rounded && rounded < 0x1p200 && rounded > 0x1p-200;
}
PC_FUNCTION double square(double base, double same) {
  const double product = mul(base, same);
  return pow_agrees(product, PC_MATH(fma)(base, same, -product)) || base == 0 ? product
                                                                              : library_power(base, 2);
}
PC_FUNCTION double power_of_half(double base) {
  const double root = PC_MATH(sqrt)(base);
  return pow_agrees(root, PC_MATH(fma)(-root, root, base) / (root + root)) ? root : library_power(base, 0.5);
}

// List::Util compares integers as doubles, which differs from `<` only if both are past 2**53.
template <bool WantsLeast>
PC_FUNCTION i64 extreme(i64 one, i64 other) {
  if (__builtin_expect(one == static_cast<i32>(one), true)) return (other < one) == WantsLeast ? other : one;
  asm volatile("");  // Keeps this path off the usual one.
  return (static_cast<double>(other) < static_cast<double>(one)) == WantsLeast ? other : one;
}
PC_FUNCTION i64 least(i64 one, i64 other) { return extreme<true>(one, other); }
PC_FUNCTION i64 greatest(i64 one, i64 other) { return extreme<false>(one, other); }

// A negative index counts from the end.
template <class Index>
PC_FUNCTION bool in_bounds(Index index, Index length) {
  return index < length && index >= -length;
}
template <class Index>
PC_FUNCTION Index from_end(Index index, Index length) {
  return index < 0 ? index + length : index;
}

}  // namespace pc
