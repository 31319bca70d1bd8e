#include "runtime/heap/text_pool.hpp"

#include <algorithm>
#include <array>

#include "runtime/array/host_buffer.hpp"
#include "src/ir/fault.hpp"
#include "src/prelude/text.hpp"

namespace percuda::runtime {

namespace {

ArrayPtr lent(const std::shared_ptr<TextArena>& arena, std::size_t bytes) {
  return std::make_shared<Array>(Storage::U8, Shape{static_cast<std::int64_t>(bytes)},
                                 HostLoan{reinterpret_cast<std::byte*>(arena->data()), false, arena});
}

}  // namespace

std::optional<Number> TextPool::as_number(const Text& given) const {
  if (given.is_false) return kernel_.is_plain() && use_ >= core::TextUse::Copies ? Scalar{} : given.number();
  if (given.stays_text && use_ >= core::TextUse::Copies) return std::nullopt;
  const std::string& text = given.bytes;
  const std::optional<Number> number = use_ == core::TextUse::Cutting ? std::nullopt : number_in_string(text);
  if (!number || use_ == core::TextUse::None) return number;
  if (use_ == core::TextUse::Truth) return number->is_true() || text == "0" ? number : std::nullopt;
  const bool may_stand_in = number->is_integer() || use_ == core::TextUse::Copies;
  return may_stand_in && to_perl_string(*number) == text ? number : std::nullopt;
}

void TextPool::reserve(std::size_t bytes) {
  constexpr std::size_t room_for_keys = 1 << 16;
  if (bytes > 0) bytes_.reserve(std::min(this->bytes().size() + bytes, most_text_bytes) + room_for_keys);
}

std::string_view TextPool::bytes() {
  if (arena_) return {arena_->data(), arena_->capacity()};
  if (bytes_.empty()) {
    const std::string constants = core::constant_pool(kernel_);
    bytes_.assign(constants.begin(), constants.end());
  }
  return {bytes_.data(), bytes_.size()};
}

std::string_view TextPool::text(std::uint64_t word) { return ir::text_in(bytes(), word); }

std::uint64_t TextPool::add(const Text& text) { return text.is_false ? pc::false_text : add(text.bytes); }

std::uint64_t TextPool::word_of_short(std::string_view text) {
  return text.empty() ? 0 : pc::make_text(static_cast<unsigned char>(text[0]), 1);
}

std::uint64_t TextPool::add(std::string_view text) {
  if (text.size() <= 1) return word_of_short(text);
  const Scalar number = number_in_string(text);
  return number && !number->is_integer() ? add_fraction(text, number->as_double()) : append(text);
}

std::uint64_t TextPool::add_class(const std::string& name) {
  return name.size() > 1 && kernel_.literals.find(name) != std::string::npos
             ? core::text_of_literal(kernel_, name)
             : add(name);
}

std::uint64_t TextPool::add_fraction(std::string_view text, double value) {
  const pc::KnownFraction known{pc::make_text(bytes().size() + sizeof(pc::KnownFraction), text.size()),
                                value};
  add_bytes({reinterpret_cast<const char*>(&known), sizeof known});
  has_known_fractions_ = true;
  return append(text);
}

std::size_t TextPool::add_bytes(std::string_view added) {
  const std::size_t place = bytes().size();
  if (place + added.size() > most_text_bytes) refuse_more_text();
  bytes_.resize(place + added.size());
  copy_bytes(std::as_bytes(std::span(added)), reinterpret_cast<std::byte*>(bytes_.data() + place));
  return place;
}

std::uint64_t TextPool::append(std::string_view text) { return pc::make_text(add_bytes(text), text.size()); }

void TextPool::add_constant_keys() {
  for (const std::string& key : kernel_.keys) {
    const pc::i64 place = keys_.add(data(), pc::box_text(core::text_of_literal(kernel_, key)));
    constant_places_.emplace(key, place);
  }
}

std::optional<std::size_t> TextPool::place_of_constant(const std::string& key) {
  keys();
  const auto found = constant_places_.find(key);
  return found == constant_places_.end() ? std::nullopt : std::optional(found->second);
}

std::size_t TextPool::place_of_key(const std::string& key) {
  if (const std::optional<std::size_t> place = place_of_constant(key)) return *place;
  const auto [entry, is_new] = places_.try_emplace(key);
  if (is_new) {
    const pc::Boxed text = pc::box_text(add(key));
    entry->second = keys_.add(data(), text);
  }
  return entry->second;
}

std::string TextPool::spelling_of(pc::Boxed key) {
  if (key.tag == pc::Tag::Text) return std::string(text(key.bits));
  return to_perl_string(Number::integer(pc::unbox_integer(key)));
}

ArrayPtr TextPool::open() {
  arena_ = std::make_shared<TextArena>(bytes());
  return lent(arena_, arena_->capacity());
}

ArrayPtr TextPool::snapshot() { return lent(arena_, arena_->size()); }

ArrayPtr TextPool::finish() {
  bytes();
  const std::span<const pc::Key> table = keys().entries();
  const auto mask = static_cast<pc::u32>(table.size() - 1);
  const std::size_t start = (bytes_.size() + sizeof(pc::Key) - 1) / sizeof(pc::Key) * sizeof(pc::Key);
  const std::span<const std::byte> entries = std::as_bytes(table);
  const std::array header{static_cast<pc::u32>(start), mask};
  bytes_.resize(start, 0);
  add_bytes({reinterpret_cast<const char*>(entries.data()), entries.size()});
  auto* const first = reinterpret_cast<std::byte*>(bytes_.data());
  std::ranges::copy(std::as_bytes(std::span(header)), first + pc::key_table_place);
  const auto array = std::make_shared<Array>(Storage::U8, Shape{std::ssize(bytes_)}, HostLoan{first, false});
  // A grid may still be running when its call has returned.
  return kernel_.is_plain() ? array : array->copy();
}

}  // namespace percuda::runtime
