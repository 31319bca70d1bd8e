#pragma once

// A scalar whose sort is known only at run time.

#include "src/prelude/base.hpp"
#include "src/prelude/fault.hpp"
#include "src/prelude/numbers.hpp"

// For a long function that a kernel may call in hundreds of places. With a copy at each, a compile would take
// minutes.
#ifdef __CUDACC__
#define PC_LONG_FUNCTION __host__ __device__ __noinline__ inline
#else
#define PC_LONG_FUNCTION __attribute__((noinline, pure)) inline
#endif

namespace pc {

// The first two are the high word of a perl integer. Those from `Undef` on are not defined. An
// `Alias` is only ever an item of a list: see list.hpp.
enum class Tag : i64 {
  Negative = -1,
  Natural,
  Fraction,
  Text,
  List,
  Hash,
  Alias,
  TypedArray,
  Undef,
  Missing
};

struct Boxed {
  u64 bits;
  Tag tag;
};

PC_FUNCTION Boxed box(i64 bits, i64 tag) { return {static_cast<u64>(bits), static_cast<Tag>(tag)}; }
PC_FUNCTION Boxed box_undef() { return {0, Tag::Undef}; }
PC_FUNCTION Boxed box_missing() { return {0, Tag::Missing}; }
PC_FUNCTION Boxed box_integer(i128 value) {
  return {static_cast<u64>(value), value < 0 ? Tag::Negative : Tag::Natural};
}
PC_FUNCTION Boxed box_fraction(double value) { return {bit_cast<u64>(value), Tag::Fraction}; }
PC_FUNCTION Boxed box_text(u64 text) { return {text, Tag::Text}; }
// A typed array is known by where its elements are.
template <class Element>
PC_FUNCTION Boxed box_array(const Element* elements) {
  return {reinterpret_cast<u64>(elements), Tag::TypedArray};
}
template <class Row>
PC_FUNCTION Boxed box_row(const Row& row) {
  i64 first = row.offset;
  for (const i64 extent : row.extent) first *= extent;
  return box_array(row.data + first);
}
// Of two references.
PC_FUNCTION bool may_be_same(Boxed one, Boxed other) { return one.bits == other.bits; }

PC_FUNCTION i64 tag_of(Boxed value) { return static_cast<i64>(value.tag); }

// Each of these gives zero for undef.
PC_FUNCTION i64 unbox_signed(Boxed value) { return static_cast<i64>(value.bits); }
PC_FUNCTION i128 unbox_integer(Boxed value) {
  return value.tag == Tag::Negative ? static_cast<i128>(static_cast<i64>(value.bits)) : value.bits;
}
PC_FUNCTION double unbox_fraction(Boxed value) {
  if (__builtin_expect(value.tag == Tag::Fraction, true)) return bit_cast<double>(value.bits);
  return value.tag == Tag::Negative ? static_cast<double>(unbox_signed(value))
                                    : static_cast<double>(value.bits);
}
PC_FUNCTION u64 unbox_text(Boxed value) { return value.bits; }

// An array of 128-bit integers can hold any number. An integer's box is that very integer.
PC_FUNCTION i128 pack_number(Boxed number) {
  return static_cast<i128>(tag_of(number)) * (static_cast<i128>(1) << 64) + number.bits;
}
PC_FUNCTION Boxed unpack_number(i128 element) {
  return box(static_cast<i64>(element), static_cast<i64>(element >> 64));
}

// Of a number.
PC_FUNCTION FaultValue fault_value(Boxed value) {
  return {value.bits, value.tag == Tag::Negative, value.tag == Tag::Fraction};
}

// Whether perl may have computed in integers, and kept digits that this result of two doubles has lost. The
// usual case takes one comparison, in the integer units.
PC_FUNCTION bool may_be_rounded(double left, double right, double result) {
  const u64 least = bit_cast<u64>(0x1p53) << 1;
  const u64 greatest = bit_cast<u64>(0x1p64) << 1;
  if (__builtin_expect((bit_cast<u64>(result) << 1) - least > greatest - least, true)) return false;
  return left == truncate(left) && right == truncate(right);
}

// What stands for undef among fractions: a signalling NaN, which no arithmetic gives.
constexpr u64 fraction_hole_bits = 0x7ff0dead0000beefULL;

PC_FUNCTION double fraction_hole() { return bit_cast<double>(fraction_hole_bits); }
PC_FUNCTION bool is_fraction_hole(double item) { return bit_cast<u64>(item) == fraction_hole_bits; }

}  // namespace pc
