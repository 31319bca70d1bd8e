// Perl's scalars, lists and hashes. Include percuda.hpp, and not this file.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "error.hpp"

namespace percuda {
inline namespace v1 {

// What a Perl scalar holds: undef, a number, text, or a reference to a list, a hash or an array. As in Perl,
// the copies of a reference share what it refers to. Asking it for another kind of thing than it holds is a
// std::invalid_argument.
class Value {
 public:
  Value() = default;
  Value(std::nullopt_t) {}
  Value(std::signed_integral auto number) { set(PERCUDA_VALUE_INTEGER).integer = number; }
  Value(std::unsigned_integral auto number) { set(PERCUDA_VALUE_UNSIGNED).unsigned_integer = number; }
  Value(std::floating_point auto number) { set(PERCUDA_VALUE_REAL).real = static_cast<double>(number); }
  Value(const char* text) : Value(std::string(text)) {}
  Value(std::string text) {
    const auto bytes = std::make_shared<const std::string>(std::move(text));
    set(PERCUDA_VALUE_TEXT).text = {bytes->data(), bytes->size()};
    owner_ = bytes;
  }

  static Value list(const std::vector<Value>& items = {}) {
    std::vector<percuda_value> values(items.size());
    std::ranges::transform(items, values.begin(), &Value::value_);
    return adopt(detail::make<percuda_list>(percuda_list_from_values, values.data(), values.size()));
  }

  static Value hash(const std::map<std::string, Value>& entries = {}) {
    std::vector<percuda_entry> pairs;
    pairs.reserve(entries.size());
    for (const auto& [key, value] : entries) pairs.push_back({{key.data(), key.size()}, value.value_});
    Value made;
    made.set(PERCUDA_VALUE_HASH).hash =
        detail::make<percuda_hash>(percuda_hash_from_entries, pairs.data(), pairs.size());
    return adopt(made.value_);
  }

  // These take over the handle.
  static Value adopt(percuda_list* list) {
    Value made;
    made.set(PERCUDA_VALUE_LIST).list = list;
    return adopt(made.value_);
  }

  static Value adopt(percuda_value value) {
    if (value.kind == PERCUDA_VALUE_TEXT) return std::string(value.as.text.bytes, value.as.text.size);
    Value made;
    made.value_ = value;
    if (percuda_value_identity(&value) == 0) return made;
    made.owner_ = {nullptr, [value](std::nullptr_t) mutable { percuda_value_release(&value); }};
    return made;
  }

  percuda_value_kind kind() const { return value_.kind; }
  const percuda_value& handle() const { return value_; }

  // An integer type takes only a whole number that it can hold, and throws std::range_error for any other.
  template <class Number = double>
    requires std::is_arithmetic_v<Number>
  Number number() const {
    if (kind() == PERCUDA_VALUE_INTEGER) return narrow<Number>(value_.as.integer);
    if (kind() == PERCUDA_VALUE_UNSIGNED) return narrow<Number>(value_.as.unsigned_integer);
    return narrow<Number>(expect(PERCUDA_VALUE_REAL, "a number").real);
  }

  std::string text() const {
    const percuda_text bytes = expect(PERCUDA_VALUE_TEXT, "text").text;
    return {bytes.bytes, bytes.size};
  }

  // Of a list.
  std::size_t size() const { return percuda_list_size(expect(PERCUDA_VALUE_LIST, "a list").list); }
  Value operator[](std::size_t index) const {
    percuda_value item{};
    detail::call(percuda_list_item, expect(PERCUDA_VALUE_LIST, "a list").list, index, &item);
    return adopt(item);
  }

  template <class Number = double>
  std::vector<Number> to_vector() const {
    std::vector<Number> numbers(size());
    for (std::size_t index = 0; index < numbers.size(); ++index)
      numbers[index] = (*this)[index].number<Number>();
    return numbers;
  }

  std::map<std::string, Value> to_map() const {
    const percuda_hash* handle = expect(PERCUDA_VALUE_HASH, "a hash").hash;
    std::map<std::string, Value> entries;
    for (std::size_t index = 0; index < percuda_hash_size(handle); ++index) {
      percuda_entry entry{};
      detail::call(percuda_hash_entry, handle, index, &entry);
      const Value value = adopt(entry.value);
      entries.emplace(std::string(entry.key.bytes, entry.key.size), value);
    }
    return entries;
  }

 private:
  using Contents = decltype(percuda_value::as);

  Contents& set(percuda_value_kind kind) {
    value_.kind = kind;
    return value_.as;
  }

  const Contents& expect(percuda_value_kind wanted, const char* what) const {
    if (kind() != wanted) throw std::invalid_argument(std::string("the value is not ") + what);
    return value_.as;
  }

  template <class Number>
  static Number narrow(auto held) {
    if constexpr (std::integral<Number>) {
      const auto wide = static_cast<long double>(held);
      const bool in_range =
          wide >= std::numeric_limits<Number>::min() && wide <= std::numeric_limits<Number>::max();
      if (!in_range || static_cast<long double>(static_cast<Number>(held)) != wide) {
        throw std::range_error(std::to_string(held) + " does not fit the integer type");
      }
    }
    return static_cast<Number>(held);
  }

  percuda_value value_{};
  std::shared_ptr<const void> owner_;  // Of the text or the handle.
};

}  // namespace v1
}  // namespace percuda
