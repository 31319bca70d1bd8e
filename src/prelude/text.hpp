#pragma once

// Strings. A kernel builds none, so all that a call can meet lie in one pool of bytes, and a string is a word
// with its place there in the high half and its length in the low one.

#include "src/prelude/boxed.hpp"

namespace pc {

// The pool starts with each byte's value at its own place. Then come these.
constexpr u32 key_table_place = 256;  // Two u32: where the table of hash keys is, and its size less one.
constexpr u32 ref_names_place = 264;  // "ARRAYHASHCODE"
constexpr u32 literals_place = 280;   // The kernel's own strings, then those of the call.

// An entry of the table of keys, which is probed in order from a key's hash.
struct Key {
  u64 text;
  i64 place;  // Where every hash keeps this key's value.
};
// The place of a key that no hash has, and the mark of a free entry.
constexpr i64 no_key = 0x7fffffff;

PC_FUNCTION u64 make_text(u64 place, u64 length) { return place << 32 | length; }

// Perl's false where it is kept among other values: empty, but 0 as a number.
constexpr u64 false_text = static_cast<u64>(ref_names_place) << 32;

// Lies just before a string of the call that is a number but no integer. The host reads any number of digits.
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

  PC_FUNCTION u32 hash() const {
    u32 mixed = 0;
    for (i64 at = 0; at < size_; ++at) mixed = (mixed + data_[at]) * 0x9e3779b1U;
    return mixed ^ mixed >> 16;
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

PC_FUNCTION i64 key_place(const u8* pool, Boxed key) {
  const auto* header = reinterpret_cast<const u32*>(pool + key_table_place);
  const auto* table = reinterpret_cast<const Key*>(pool + header[0]);
  const Bytes wanted(pool, key);
  for (u32 at = wanted.hash();; ++at) {
    const Key entry = table[at & header[1]];
    const Bytes known(pool, box_text(entry.text));
    if (entry.place == no_key || (known.size() == wanted.size() && known.has_at(0, wanted)))
      return entry.place;
  }
}

// Reads a decimal number with blanks around it.
class NumberReader {
 public:
  PC_FUNCTION explicit NumberReader(const Bytes& bytes) : bytes_(bytes) {}

  // Missing if it is none, or has too many digits to be rounded right in one step.
  PC_FUNCTION Boxed read() {
    constexpr Boxed failed{0, Tag::Missing};
    constexpr int exact_powers = 22;
    skip_blanks();
    const bool is_negative = sign();
    const i64 whole_digits = digits(mantissa_);
    const bool has_point = take('.');
    const i64 decimals = has_point ? digits(mantissa_) : 0;
    const bool has_exponent = take('e') || take('E');
    const bool is_small = has_exponent && sign();
    i128 exponent = 0;
    if (whole_digits + decimals == 0 || (has_exponent && digits(exponent) == 0)) return failed;
    skip_blanks();
    const i128 value = is_negative ? -mantissa_ : mantissa_;
    if (at_ < bytes_.size() || !is_perl_integer(value)) return failed;
    if (!has_point && !has_exponent) return box_integer(value);

    const i128 shift = (is_small ? -exponent : exponent) - decimals;
    if (mantissa_ >> 53 != 0 || shift > exact_powers || shift < -exact_powers) return failed;
    double scale = 1;
    for (u64 step = 0; step < magnitude(shift); ++step) scale *= 10;
    return box_fraction(shift < 0 ? convert<double>(value) / scale : mul(convert<double>(value), scale));
  }

 private:
  PC_FUNCTION bool take(char byte) {
    const bool is_next = at_ < bytes_.size() && bytes_[at_] == byte;
    at_ += is_next ? 1 : 0;
    return is_next;
  }
  PC_FUNCTION bool sign() { return !take('+') && take('-'); }
  PC_FUNCTION void skip_blanks() {
    while (take(' ') || take('\t') || take('\n') || take('\r')) {
    }
  }
  // Adds them to `value`, which stops growing once it is too big for perl.
  PC_FUNCTION i64 digits(i128& value) {
    const i64 start = at_;
    for (; at_ < bytes_.size() && bytes_[at_] >= '0' && bytes_[at_] <= '9'; ++at_) {
      if (value >> 64 == 0) value = value * 10 + (bytes_[at_] - '0');
    }
    return at_ - start;
  }

  const Bytes& bytes_;
  i64 at_ = 0;
  i128 mantissa_ = 0;
};

// The number that a string looks like. Anything else stays as it is.
PC_FUNCTION Boxed number_in(const u8* pool, Boxed value) {
  if (value.tag != Tag::Text) return value;
  if (value.bits == false_text) return box_integer(0);
  if (const u64 place = value.bits >> 32; place >= literals_place + sizeof(KnownFraction)) {
    KnownFraction known;
    for (u32 at = 0; at < sizeof known; ++at)
      reinterpret_cast<u8*>(&known)[at] = pool[place - sizeof known + at];
    if (known.text == value.bits) return box_fraction(known.value);
  }
  const Bytes bytes(pool, value);
  return NumberReader(bytes).read();
}

}  // namespace pc
