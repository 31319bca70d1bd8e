#pragma once

// Strings. All that a call can meet lie in one pool of bytes, and a string is a word with its place there in
// the high half and its length in the low one. Only serial code adds to the pool.

#include "src/prelude/boxed.hpp"

namespace pc {

// The pool starts with each byte's value at its own place. Then come these.
constexpr u32 key_table_place = 256;  // Two u32: where the table of hash keys is, and its size less one.
constexpr u32 ref_names_place = 264;  // "ARRAYHASHCODE"
constexpr u32 boolean_place = 277;    // "1"
constexpr u32 literals_place = 280;   // The kernel's own strings, then those of the call.

// An entry of a table of keys, which is probed in order from a key's hash.
struct Key {
  // The first forms are the lengths of strings whose bytes fit in `bits`. A string that is spelt as perl
  // spells an integer is that integer.
  static constexpr u32 longest_packed = 8;
  static constexpr u32 natural = 9;
  static constexpr u32 negative = 10;
  static constexpr u32 long_text = 11;
  static constexpr u32 forms = 16;

  u64 bits;
  u32 check;  // Its hash times `forms`, plus its form.
  u32 place;  // Of its value in the hash.
};

// The place of a key that no hash has, and the mark of a free entry.
constexpr i64 no_key = 0x7fffffff;

PC_FUNCTION u64 make_text(u64 place, u64 length) { return place << 32 | length; }

// Perl's booleans where they are kept among other values. Each has the length that it counts as.
constexpr u64 false_text = static_cast<u64>(boolean_place) << 32;
constexpr u64 true_text = false_text + 1;

PC_FUNCTION bool is_boolean(Boxed value) { return value.tag == Tag::Text && (value.bits | 1) == true_text; }

// Lies just before a string of the call that is a number but no integer. The host has read it once.
struct KnownFraction {
  u64 text;
  double value;
};

// The bytes of a string, or the digits of a whole number.
class Bytes {
 public:
  PC_FUNCTION Bytes(const u8* pool, Boxed value)
      : data_(pool + (value.bits >> 32)), size_(static_cast<u32>(value.bits)) {
    if (value.tag == Tag::Text) return;
    const i128 whole =
        value.tag == Tag::Fraction ? convert<i64>(unbox_fraction(value)) : unbox_integer(value);
    u8* first = digits_ + sizeof digits_;
    for (u64 rest = magnitude(whole); rest != 0 || first == digits_ + sizeof digits_; rest /= 10) {
      *--first = static_cast<u8>('0' + rest % 10);
    }
    if (whole < 0) *--first = '-';
    data_ = first;
    size_ = digits_ + sizeof digits_ - first;
  }
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;
  ~Bytes() = default;

  PC_FUNCTION i64 size() const { return size_; }
  PC_FUNCTION u8 operator[](i64 at) const { return data_[at]; }

  PC_FUNCTION bool has_at(i64 place, const Bytes& part) const {
    i64 at = 0;
    while (at < part.size_ && data_[place + at] == part[at]) ++at;
    return at == part.size_;
  }

 private:
  const u8* data_;
  i64 size_;
  u8 digits_[21];  // NOLINT(modernize-avoid-c-arrays): no system headers here.
};

// Whether Bytes gives what perl would: it writes a double below 1e15 in full.
PC_FUNCTION bool has_bytes(Boxed value) {
  if (value.tag != Tag::Fraction) return value.tag <= Tag::Text;
  return truncate(unbox_fraction(value)) == unbox_fraction(value) && absolute(unbox_fraction(value)) < 1e15;
}

PC_FUNCTION i64 text_length(const u8* pool, Boxed text) { return Bytes(pool, text).size(); }
PC_FUNCTION i64 text_byte(const u8* pool, Boxed text, i64 at) { return Bytes(pool, text)[at]; }

PC_FUNCTION bool is_true(const u8* pool, Boxed value) {
  if (value.tag == Tag::Fraction) return unbox_fraction(value) != 0;
  if (value.tag != Tag::Text) return value.bits != 0;
  const Bytes bytes(pool, value);
  return bytes.size() > 1 || (bytes.size() == 1 && bytes[0] != '0');
}

PC_FUNCTION i64 text_compare(const u8* pool, Boxed left, Boxed right) {
  const Bytes one(pool, left);
  const Bytes other(pool, right);
  for (i64 at = 0; at < one.size() && at < other.size(); ++at) {
    if (one[at] != other[at]) return one[at] < other[at] ? -1 : 1;
  }
  return static_cast<i64>(one.size() > other.size()) - static_cast<i64>(one.size() < other.size());
}

// `index`, or with a step of -1 `rindex`.
PC_FUNCTION i64 text_find(const u8* pool, Boxed text, Boxed wanted, i64 from, i64 step) {
  const Bytes whole(pool, text);
  const Bytes part(pool, wanted);
  const i64 last = whole.size() - part.size();
  const i64 limit = step > 0 ? whole.size() : last;
  from = from < 0 ? 0 : from;
  for (i64 at = from < limit ? from : limit; at >= 0 && at <= last; at += step) {
    if (whole.has_at(at, part)) return at;
  }
  return -1;
}

PC_FUNCTION i64 text_count(const u8* pool, Boxed text, Boxed counted) {
  const Bytes whole(pool, text);
  const Bytes members(pool, counted);
  u64 is_member[4] = {};  // NOLINT(modernize-avoid-c-arrays): no system headers here.
  for (i64 at = 0; at < members.size(); ++at) is_member[members[at] / 64] |= 1ULL << members[at] % 64;
  u64 count = 0;
  for (i64 at = 0; at < whole.size(); ++at) count += is_member[whole[at] / 64] >> whole[at] % 64 & 1;
  return static_cast<i64>(count);
}

// It is undef outside the string, and missing if it would be several digits of a number, which are in no
// pool.
PC_FUNCTION Boxed substring(const u8* pool, Boxed text, i64 offset, i64 length) {
  if (const u64 size = static_cast<u32>(text.bits), first = offset, count = length;
      __builtin_expect(text.tag == Tag::Text && first < size && count - 1 < size - first, true))
    return box_text(make_text((text.bits >> 32) + first, count));
  const Bytes whole(pool, text);
  const i64 size = whole.size();
  i128 start = offset < 0 ? static_cast<i128>(offset) + size : offset;
  i128 end = length < 0 ? static_cast<i128>(length) + size : start + length;
  if (start > size || (start < 0 && end < 0)) return box_undef();
  start = start < 0 ? 0 : start;
  end = end > size ? size : end;
  if (end <= start) return box_text(0);
  if (text.tag == Tag::Text)
    return box_text(make_text((text.bits >> 32) + static_cast<u64>(start), static_cast<u64>(end - start)));
  return end - start == 1 ? box_text(make_text(whole[static_cast<i64>(start)], 1)) : Boxed{0, Tag::Missing};
}

PC_FUNCTION Key key_with(u64 bits, u64 digest, u32 form) {
  const u64 mixed = (digest ^ digest >> 32 ^ form) * 0x9e3779b97f4a7c15ULL;
  const auto hash = static_cast<u32>((mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9ULL >> 36);
  return {bits, hash * Key::forms + form, static_cast<u32>(no_key)};
}

// The integer that the bytes spell in perl's own way, or else undef.
PC_FUNCTION Boxed integer_spelt_by(const u8* bytes, u32 size) {
  if (size == 0 || bytes[0] > '9') return box_undef();
  const u32 first = size > 1 && bytes[0] == '-' ? 1 : 0;
  if (bytes[first] == '0' && size > 1) return box_undef();
  u64 whole = 0;
  for (u32 at = first; at < size; ++at) {
    const u64 digit = static_cast<u64>(bytes[at]) - '0';
    if (digit > 9 || whole > (~0ULL - digit) / 10) return box_undef();
    whole = whole * 10 + digit;
  }
  if (first == 0) return {whole, Tag::Natural};
  return whole <= 1ULL << 63 ? Boxed{0 - whole, Tag::Negative} : box_undef();
}

// Of at most eight, with the last one lowest. A processor loads the word that ends with it.
PC_FUNCTION u64 packed_bytes(const u8* pool, u64 place, u32 size) {
  u64 packed = 0;
#if defined(__x86_64__) && !defined(__CUDACC__)
  if (size > 0 && place >= sizeof packed) {
    __builtin_memcpy(&packed, pool + place + size - sizeof packed, sizeof packed);
    return __builtin_bswap64(packed) & ~0ULL >> 8 * (sizeof packed - size);
  }
#endif
  for (u32 at = 0; at < size; ++at) packed = packed << 8 | pool[place + at];
  return packed;
}

// Of a value that has bytes.
PC_FUNCTION Key key_for(const u8* pool, Boxed value) {
  if (value.tag == Tag::Fraction) value = box_integer(convert<i64>(unbox_fraction(value)));
  if (value.tag == Tag::Text) {
    const u8* const bytes = pool + (value.bits >> 32);
    const auto size = static_cast<u32>(value.bits);
    const Boxed whole = integer_spelt_by(bytes, size);
    if (whole.tag == Tag::Undef) {
      if (size <= Key::longest_packed) {
        const u64 packed = packed_bytes(pool, value.bits >> 32, size);
        return key_with(packed, packed, size);
      }
      u64 digest = 0;
      for (u32 at = 0; at < size; ++at) digest = (digest << 7 | digest >> 57) * 5 + bytes[at];
      return key_with(value.bits, digest, Key::long_text);
    }
    value = whole;
  }
  return key_with(value.bits, value.bits, value.tag == Tag::Negative ? Key::negative : Key::natural);
}

PC_FUNCTION bool are_same_key(const u8* pool, Key one, Key other) {
  if (one.check != other.check) return false;
  if (one.bits == other.bits) return true;
  return one.check % Key::forms == Key::long_text &&
         text_compare(pool, box_text(one.bits), box_text(other.bits)) == 0;
}

// The entry that has the key, or the free one that would get it. `mask` is the table's size less one.
PC_FUNCTION u32 entry_for(const u8* pool, const Key* table, u32 mask, Key wanted) {
  u32 at = wanted.check / Key::forms & mask;
  while (table[at].place != no_key && !are_same_key(pool, table[at], wanted)) at = (at + 1) & mask;
  return at;
}

// In the table that all of a grid kernel's hashes share.
PC_FUNCTION i64 key_place(const u8* pool, Boxed key) {
  const auto* header = reinterpret_cast<const u32*>(pool + key_table_place);
  const auto* table = reinterpret_cast<const Key*>(pool + header[0]);
  return table[entry_for(pool, table, header[1], key_for(pool, key))].place;
}

// In the table that follows the word at `start`, which is its mask. For a key that is not there it gives a
// negative number, made of its hash.
PC_FUNCTION i64 place_in_table(const u8* pool, const i64* words, i64 start, Boxed key) {
  const auto* table = reinterpret_cast<const Key*>(words + start + 1);
  const Key wanted = key_for(pool, key);
  const i64 place = table[entry_for(pool, table, static_cast<u32>(words[start]), wanted)].place;
  return place == no_key ? -1 - static_cast<i64>(wanted.check / Key::forms) : place;
}

// An unsigned integer with room for any decimal number that a double does not take for zero or infinity.
class LongInteger {
 public:
  PC_FUNCTION void multiply_and_add(u32 factor, u64 carry) {
    for (int at = 0; at < size_; ++at) {
      carry += static_cast<u64>(limbs_[at]) * factor;
      limbs_[at] = static_cast<u32>(carry);
      carry >>= 32;
    }
    if (carry != 0) limbs_[size_++] = static_cast<u32>(carry);
  }
  // Gives the remainder.
  PC_FUNCTION u64 divide(u32 divisor) {
    u64 rest = 0;
    for (int at = size_ - 1; at >= 0; --at) {
      rest = rest << 32 | limbs_[at];
      limbs_[at] = static_cast<u32>(rest / divisor);
      rest %= divisor;
    }
    if (size_ > 0 && limbs_[size_ - 1] == 0) --size_;
    return rest;
  }
  PC_FUNCTION int limbs() const { return size_; }
  PC_FUNCTION u64 low_word() const {
    return (size_ > 1 ? static_cast<u64>(limbs_[1]) << 32 : 0) | (size_ > 0 ? limbs_[0] : 0);
  }

  // The nearest double to this times 10**shift. `is_more` says that digits were dropped after its last.
  PC_FUNCTION double scaled(i64 shift, bool is_more) {
    int twos = 0;
    for (i64 step = 0; step < shift; ++step) multiply_and_add(10, 0);
    for (; twos > (shift < 0 ? shift * 7 / 2 : 0) - 64; twos -= 16) multiply_and_add(1 << 16, 0);
    for (i64 step = 0; step > shift; --step) is_more |= divide(10) != 0;
    // One bit more than the double has is left, to round by.
    for (; size_ > 2 || low_word() >> 54 != 0 || twos < -1075; ++twos) is_more |= divide(2) != 0;
    const u64 kept = low_word() >> 1;
    const bool rounds_up = (low_word() & 1) != 0 && (is_more || (kept & 1) != 0);
    return PC_MATH(ldexp)(static_cast<double>(kept + (rounds_up ? 1 : 0)), twos + 1);
  }

 private:
  u32 limbs_[64];  // NOLINT(modernize-avoid-c-arrays): no system headers here.
  int size_ = 0;
};

// Reads the decimal number, Inf or NaN that a string starts with, after any blanks.
class NumberReader {
 public:
  PC_FUNCTION explicit NumberReader(const Bytes& bytes) : bytes_(bytes) {}

  // Zero if there is none.
  PC_FUNCTION Boxed read() {
    has_number_ = take_word("0 but true");
    if (has_number_) return box_integer(0);
    skip_blanks();
    const bool is_negative = sign();
    const Boxed size = read_size();
    skip_blanks();
    if (!is_negative) return size;
    const bool stays_integer = size.tag != Tag::Fraction && size.bits <= 1ULL << 63;
    return stays_integer ? box_integer(-unbox_integer(size)) : box_fraction(-unbox_fraction(size));
  }
  // After `read`: whether the string was a number and no more.
  PC_FUNCTION bool has_read_all() const { return has_number_ && at_ == bytes_.size(); }

 private:
  PC_FUNCTION Boxed read_size() {
    has_number_ = true;
    if (take_word("infinity") || take_word("inf")) return box(0x7ffLL << 52, static_cast<i64>(Tag::Fraction));
    if (take_word("nan")) return box(0xfffLL << 51, static_cast<i64>(Tag::Fraction));
    const i64 whole_digits = digits();
    const bool has_point = take('.');
    const i64 decimals = has_point ? digits() : 0;
    has_number_ = whole_digits + decimals > 0;
    const i64 end = at_;
    const i64 shift = (has_number_ ? exponent() : 0) + dropped_ - decimals;
    if (!has_point && at_ == end && mantissa_.limbs() <= 2) return box_integer(mantissa_.low_word());
    // Perl takes a whole number with an exponent for an integer.
    const double size = fraction(shift);
    const bool is_integer = at_ != end && size >= 1e15 && size < 0x1p64 && size == truncate(size);
    return is_integer ? box_integer(static_cast<u64>(size)) : box_fraction(size);
  }

  PC_FUNCTION double fraction(i64 shift) {
    constexpr int exact_powers = 22;
    if (mantissa_.limbs() == 0 || shift < -400) return 0;
    if (mantissa_.limbs() > 2 || mantissa_.low_word() >> 53 != 0 || magnitude(shift) > exact_powers)
      return mantissa_.scaled(shift < 310 ? shift : 310, is_more_);
    double scale = 1;
    for (u64 step = 0; step < magnitude(shift); ++step) scale *= 10;
    const auto digits = static_cast<double>(mantissa_.low_word());
    return shift < 0 ? digits / scale : mul(digits, scale);
  }

  PC_FUNCTION i64 exponent() {
    const i64 start = at_;
    if (!take_word("e")) return 0;
    const bool is_negative = sign();
    if (!is_at_digit()) at_ = start;
    i64 size = 0;
    for (; is_at_digit(); ++at_) size = size >> 32 == 0 ? size * 10 + (bytes_[at_] - '0') : size;
    return is_negative ? -size : size;
  }

  // Adds them to the mantissa, which keeps about the first 50.
  PC_FUNCTION i64 digits() {
    const i64 start = at_;
    for (; is_at_digit(); ++at_) {
      if (mantissa_.limbs() <= 5) {
        mantissa_.multiply_and_add(10, bytes_[at_] - '0');
      } else {
        ++dropped_;
        is_more_ |= bytes_[at_] != '0';
      }
    }
    return at_ - start;
  }

  PC_FUNCTION bool is_at_digit() const {
    return at_ < bytes_.size() && bytes_[at_] >= '0' && bytes_[at_] <= '9';
  }
  PC_FUNCTION bool take(char byte) {
    const bool is_next = at_ < bytes_.size() && bytes_[at_] == byte;
    at_ += is_next ? 1 : 0;
    return is_next;
  }
  // In either case.
  PC_FUNCTION bool take_word(const char* word) {
    i64 end = at_;
    for (; *word != 0 && end < bytes_.size() && (bytes_[end] | 0x20) == *word; ++word) ++end;
    if (*word == 0) at_ = end;
    return *word == 0;
  }
  PC_FUNCTION bool sign() { return !take('+') && take('-'); }
  PC_FUNCTION void skip_blanks() {
    while (take(' ') || take('\t') || take('\n') || take('\r') || take('\f') || take('\v')) {
    }
  }

  const Bytes& bytes_;
  i64 at_ = 0;
  LongInteger mantissa_;
  i64 dropped_ = 0;
  bool is_more_ = false;
  bool has_number_ = false;
};

PC_LONG_FUNCTION Boxed number_in_text(const u8* pool, Boxed value) {
  if (const u64 place = value.bits >> 32; place >= literals_place + sizeof(KnownFraction)) {
    KnownFraction known;
    for (u32 at = 0; at < sizeof known; ++at)
      reinterpret_cast<u8*>(&known)[at] = pool[place - sizeof known + at];
    if (known.text == value.bits) return box_fraction(known.value);
  }
  const Bytes bytes(pool, value);
  NumberReader reader(bytes);
  const Boxed number = reader.read();
  return reader.has_read_all() ? number : box_missing();
}

// The number that a string looks like, or missing if it is none. Anything else stays as it is.
PC_FUNCTION Boxed number_in(const u8* pool, Boxed value) {
  if (value.tag != Tag::Text) return value;
  return is_boolean(value) ? box_integer(static_cast<u32>(value.bits)) : number_in_text(pool, value);
}

// The same where perl does not warn: "3kb" is 3, and "kb" is 0.
PC_LONG_FUNCTION Boxed leading_number_in(const u8* pool, Boxed value) {
  const Boxed number = number_in(pool, value);
  if (number.tag != Tag::Missing) return number;
  const Bytes bytes(pool, value);
  return box_fraction(unbox_fraction(NumberReader(bytes).read()));
}

}  // namespace pc
