#include "runtime/heap/text_edits.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <functional>

#include "runtime/heap/items.hpp"
#include "runtime/heap/text_counting.hpp"
#include "src/core/literals.hpp"
#include "src/prelude/text.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::runtime {

std::string_view TextEditor::spelling_of(pc::Boxed value) {
  if (value.tag == pc::Tag::Text)
    return {arena_.data() + (value.bits >> 32), static_cast<pc::u32>(value.bits)};
  if (value.tag > pc::Tag::Text) not_supported({}, "a reference as a string", "compare references with `==`");
  if (value.tag == pc::Tag::Fraction)
    return digits_ = to_perl_string(Number::fraction(pc::unbox_fraction(value)));

  constexpr std::size_t most_digits = 21;
  if (digits_.size() < most_digits) digits_.resize(most_digits);
  char* const first = digits_.data();
  const std::to_chars_result last = value.tag == pc::Tag::Negative
                                        ? std::to_chars(first, first + most_digits, pc::unbox_signed(value))
                                        : std::to_chars(first, first + most_digits, value.bits);
  return {first, last.ptr};
}

pc::u64 TextEditor::added(std::string_view bytes) {
  if (bytes.size() <= 1) return bytes.empty() ? 0 : pc::make_text(static_cast<pc::u8>(bytes[0]), 1);
  return unshared(bytes);
}

pc::u64 TextEditor::unshared(std::string_view bytes) {
  if (bytes.empty()) return 0;
  const std::size_t place = arena_.allocate(bytes.size());
  return pc::make_text(place, bytes.copy(arena_.data() + place, bytes.size()));
}

pc::u64 TextEditor::concatenate(pc::Boxed first, pc::Boxed second) {
  const pc::u64 head = first.tag == pc::Tag::Text ? first.bits : added(spelling_of(first));
  const std::string_view tail = spelling_of(second);
  const auto length = static_cast<pc::u32>(head);
  if (tail.empty()) return length == 0 ? 0 : head;
  if (length == 0) return second.tag == pc::Tag::Text ? second.bits : added(tail);
  const pc::u64 whole = arena_.extended(head, tail.size());
  std::memcpy(arena_.data() + (whole >> 32) + length, tail.data(), tail.size());
  return whole;
}

pc::u64 TextEditor::repeat(std::string_view bytes, pc::i64 times) {
  if (times <= 0 || bytes.empty()) return 0;
  if (static_cast<std::size_t>(times) > most_text_bytes / bytes.size()) refuse_more_text();
  const std::size_t length = bytes.size() * times;
  const std::size_t place = arena_.allocate(length);
  char* const first = arena_.data() + place;
  for (std::size_t done = bytes.copy(first, bytes.size()); done < length; done *= 2)
    std::memcpy(first + done, first, std::min(done, length - done));
  return pc::make_text(place, length);
}

pc::u64 TextEditor::format(std::string_view conversion, pc::Boxed value) {
  constexpr std::size_t most_formats = 256;
  auto known = formats_.find(conversion);
  if (known == formats_.end()) {
    if (formats_.size() == most_formats) formats_.clear();
    known = formats_.emplace(conversion, parse_printf(conversion, {})).first;
  }
  const std::array printed{value.tag <= pc::Tag::Fraction ? Printed{unboxed(value).value()}
                                                          : Printed{std::string(spelling_of(value))}};
  return added(percuda::format(known->second, printed));
}

pc::u64 TextEditor::translate(pc::Boxed text, pc::Boxed table) {
  const core::Translation translation(spelling_of(table));
  draft_.clear();
  bool is_in_run = false;
  for (const char byte : spelling_of(text)) {
    using enum core::Translation::Action;
    const core::Translation::Action action = translation.action_on(byte);
    if (action == Delete) continue;
    const char replacement = translation.replacement_of(byte);
    if (action != Squeeze || !is_in_run || draft_.back() != replacement) draft_ += replacement;
    is_in_run = action == Squeeze;
  }
  return added(draft_);
}

pc::u64 TextEditor::change_case(pc::TextEdit how, std::string_view bytes) {
  using enum pc::TextEdit;
  const char from = how == Upper || how == UpperFirst ? 'a' : 'A';
  const std::size_t count =
      how == Upper || how == Lower ? bytes.size() : std::min<std::size_t>(bytes.size(), 1);
  draft_ = bytes;
  for (char& byte : std::span(draft_).first(count)) {
    if (static_cast<pc::u8>(byte) > INT8_MAX)
      not_supported({}, "changing the case of a character beyond ASCII", "use `tr`, and name the bytes");
    if (byte >= from && byte <= from + ('z' - 'a')) byte ^= 'a' - 'A';
  }
  return added(draft_);
}

// The result is as long as the shorter for `&`, and else as the longer.
pc::u64 TextEditor::combine_bits(pc::TextEdit how, pc::Boxed first, pc::Boxed second) {
  using enum pc::TextEdit;
  const auto bytes_of = [&](pc::Boxed value) {
    return value.tag == pc::Tag::Undef ? "" : spelling_of(value);
  };
  draft_ = bytes_of(first);
  if (how == Complement) std::ranges::transform(draft_, draft_.begin(), std::bit_not<>());
  const std::string_view other = bytes_of(second);
  draft_.resize(how == BitAnd ? std::min(draft_.size(), other.size())
                              : std::max(draft_.size(), other.size()));
  const std::string_view common = other.substr(0, draft_.size());
  const auto combine = [&](auto operation) {
    std::ranges::transform(common, draft_, draft_.begin(), operation);
  };
  if (how == BitAnd) combine(std::bit_and<>());
  if (how == BitOr) combine(std::bit_or<>());
  if (how == BitXor) combine(std::bit_xor<>());
  return added(draft_);
}

pc::u64 TextEditor::make(pc::TextEdit how, pc::Boxed first, pc::Boxed second) {
  switch (how) {
    case pc::TextEdit::Concatenate: return concatenate(first, second);
    case pc::TextEdit::Repeat: return repeat(spelling_of(first), pc::unbox_signed(second));
    case pc::TextEdit::Format: return format(spelling_of(first), second);
    case pc::TextEdit::Translate: return translate(first, second);
    case pc::TextEdit::Successor: return added(counted_on(spelling_of(first), second.bits));
    case pc::TextEdit::RangeLength:
      draft_ = spelling_of(first);
      return added(std::to_string(length_of_range(draft_, spelling_of(second))));
    case pc::TextEdit::Complement:
    case pc::TextEdit::BitAnd:
    case pc::TextEdit::BitOr:
    case pc::TextEdit::BitXor: return combine_bits(how, first, second);
    case pc::TextEdit::Overwrite: {
      const std::string_view bytes = spelling_of(second);
      std::memmove(arena_.data() + (first.bits >> 32), bytes.data(), bytes.size());
      return first.bits;
    }
    case pc::TextEdit::Unshared: return unshared(spelling_of(first));
    case pc::TextEdit::Reverse:
      draft_ = spelling_of(first);
      std::ranges::reverse(draft_);
      return added(draft_);
    default: return change_case(how, spelling_of(first));
  }
}

}  // namespace percuda::runtime
