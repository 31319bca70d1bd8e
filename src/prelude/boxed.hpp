#pragma once

// A scalar whose sort is known only at run time.

#include "src/prelude/base.hpp"
#include "src/prelude/numbers.hpp"

namespace pc {

// The first two are the high word of a perl integer. Those from `undef` on are not defined.
enum class Tag : i64 { negative = -1, natural, fraction, text, list, hash, typed_array, undef, missing };

struct Boxed {
  u64 bits;
  Tag tag;
};

PC_FUNCTION Boxed box_undef() { return {0, Tag::undef}; }
PC_FUNCTION Boxed box_integer(i128 value) {
  return {static_cast<u64>(value), value < 0 ? Tag::negative : Tag::natural};
}
PC_FUNCTION Boxed box_fraction(double value) { return {bit_cast<u64>(value), Tag::fraction}; }
PC_FUNCTION Boxed box_text(u64 text) { return {text, Tag::text}; }
// A typed array is known by where its elements are.
template <class Element>
PC_FUNCTION Boxed box_array(const Element* elements) {
  return {reinterpret_cast<u64>(elements), Tag::typed_array};
}

PC_FUNCTION i64 tag_of(Boxed value) { return static_cast<i64>(value.tag); }

// Each of these gives zero for undef.
PC_FUNCTION i64 unbox_signed(Boxed value) { return static_cast<i64>(value.bits); }
PC_FUNCTION i128 unbox_integer(Boxed value) {
  return value.tag == Tag::negative ? static_cast<i128>(static_cast<i64>(value.bits)) : value.bits;
}
PC_FUNCTION double unbox_fraction(Boxed value) {
  if (__builtin_expect(value.tag == Tag::fraction, true)) return bit_cast<double>(value.bits);
  return convert<double>(unbox_integer(value));
}
PC_FUNCTION u64 unbox_text(Boxed value) { return value.bits; }

}  // namespace pc
