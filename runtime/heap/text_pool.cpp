#include "runtime/heap/text_pool.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "src/ir/fault.hpp"
#include "src/prelude/text.hpp"

namespace percuda::runtime {

std::optional<Number> TextPool::as_number(const Text& given) const {
  if (given.is_false) return kernel_.is_plain() && use_ >= core::TextUse::Copies ? Scalar{} : given.number();
  if (given.stays_text && use_ >= core::TextUse::Copies) return std::nullopt;
  const std::string& text = given.bytes;
  const std::optional<Number> number = use_ == core::TextUse::Cutting ? std::nullopt : parse_number(text);
  if (!number || use_ == core::TextUse::None) return number;
  if (use_ == core::TextUse::Truth) return number->is_true() || text == "0" ? number : std::nullopt;
  const bool may_stand_in = number->is_integer() || use_ == core::TextUse::Copies;
  return may_stand_in && to_perl_string(*number) == text ? number : std::nullopt;
}

std::string_view TextPool::bytes() {
  if (bytes_.empty()) bytes_ = core::constant_pool(kernel_);
  return bytes_;
}

std::string_view TextPool::text(std::uint64_t word) { return ir::text_in(bytes(), word); }

std::uint64_t TextPool::add(const Text& text) { return text.is_false ? pc::false_text : add(text.bytes); }

std::uint64_t TextPool::add(std::string_view text) {
  if (text.size() <= 1) return text.empty() ? 0 : pc::make_text(static_cast<unsigned char>(text[0]), 1);
  const Scalar number = parse_number(text);
  return number && !number->is_integer() ? add_fraction(text, number->as_double()) : append(text);
}

std::uint64_t TextPool::add_fraction(std::string_view text, double value) {
  const pc::KnownFraction known{pc::make_text(bytes().size() + sizeof(pc::KnownFraction), text.size()),
                                value};
  bytes_.append(reinterpret_cast<const char*>(&known), sizeof known);
  has_known_fractions_ = true;
  return append(text);
}

std::uint64_t TextPool::append(std::string_view text) {
  // So that places in it are 32-bit integers, like the indices of any small array.
  constexpr std::size_t most_bytes = 1'000'000'000;
  const std::size_t place = bytes().size();
  if (place + text.size() > most_bytes)
    fail(Code::Memory, "out of memory: the strings of one call may have 10**9 bytes in all");
  bytes_ += text;
  return pc::make_text(place, text.size());
}

void TextPool::know_own_keys() {
  while (places_.size() < kernel_.keys.size()) places_.emplace(kernel_.keys[places_.size()], places_.size());
}

std::size_t TextPool::place_of_key(const std::string& key) {
  know_own_keys();
  const auto [entry, is_new] = places_.try_emplace(key, places_.size());
  if (is_new) later_keys_.push_back(pc::box_text(add(key)));
  return entry->second;
}

std::string TextPool::spelling_of(pc::Boxed key) {
  if (key.tag == pc::Tag::Text) return std::string(text(key.bits));
  return to_perl_string(Number::integer(
      key.tag == pc::Tag::Fraction ? pc::convert<pc::i64>(pc::unbox_fraction(key)) : pc::unbox_integer(key)));
}

pc::i64 TextPool::add_key(pc::Boxed key) {
  know_own_keys();
  const auto [entry, is_new] = places_.try_emplace(spelling_of(key), places_.size());
  if (is_new)
    later_keys_.push_back(
        key.tag == pc::Tag::Fraction ? pc::box_integer(pc::convert<pc::i64>(pc::unbox_fraction(key))) : key);
  return static_cast<pc::i64>(entry->second);
}

pc::i64 TextPool::find_key(pc::Boxed key) {
  const auto found = places_.find(spelling_of(key));
  return found == places_.end() ? pc::no_key : static_cast<pc::i64>(found->second);
}

pc::Boxed TextPool::boxed_key_at(std::size_t place) const {
  const std::size_t own = kernel_.keys.size();
  return place < own ? pc::box_text(core::text_of_literal(kernel_, kernel_.keys[place]))
                     : later_keys_[place - own];
}

ArrayPtr TextPool::finish() {
  const auto* const pool = reinterpret_cast<const pc::u8*>(bytes().data());
  std::vector<pc::Key> table(std::bit_ceil(2 * key_count() + 1), {0, pc::no_key});
  const auto mask = static_cast<pc::u32>(table.size() - 1);
  for (std::size_t place = 0; place < key_count(); ++place) {
    pc::u32 at = pc::Bytes(pool, boxed_key_at(place)).hash();
    while (table[at & mask].place != pc::no_key) ++at;
    table[at & mask] = {boxed_key_at(place).bits, static_cast<pc::i64>(place)};
  }

  const std::size_t start = (bytes_.size() + sizeof(pc::Key) - 1) / sizeof(pc::Key) * sizeof(pc::Key);
  const std::span<const std::byte> entries = std::as_bytes(std::span(table));
  const std::array header{static_cast<pc::u32>(start), mask};
  auto array = std::make_shared<Array>(Storage::U8, Shape{static_cast<std::int64_t>(start + entries.size())});
  std::byte* const target = array->on_host(Access::Write).data();
  std::ranges::copy(std::as_bytes(std::span(bytes_)), target);
  std::ranges::copy(std::as_bytes(std::span(header)), target + pc::key_table_place);
  std::ranges::copy(entries, target + start);
  return array;
}

}  // namespace percuda::runtime
