#pragma once

// Turns values, a whole typed tree among them, into bytes and back, between processes of one build. A struct
// goes field by field with no list of its fields, so what is added to the tree travels with no change here.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "src/support/builtins.hpp"
#include "src/support/source.hpp"

namespace percuda::mpi {
namespace fields {

struct Any {
  template <class Field>
  operator Field() const&;
};

template <class Struct, class... Known>
constexpr std::size_t count() {
  if constexpr (requires { Struct{Known{}..., Any{}}; }) {
    return count<Struct, Known..., Any>();
  } else {
    return sizeof...(Known);
  }
}

// Calls `visit` with all the fields.
template <class Struct, class Visit>
void with_all(Struct& value, const Visit& visit) {
  constexpr std::size_t found = count<std::remove_const_t<Struct>>();
  static_assert(found <= 22);
#define PERCUDA_FIELDS(number, ...)  \
  if constexpr (found == (number)) { \
    auto& [__VA_ARGS__] = value;     \
    visit(__VA_ARGS__);              \
  }
  PERCUDA_FIELDS(1, a)
  PERCUDA_FIELDS(2, a, b)
  PERCUDA_FIELDS(3, a, b, c)
  PERCUDA_FIELDS(4, a, b, c, d)
  PERCUDA_FIELDS(5, a, b, c, d, e)
  PERCUDA_FIELDS(6, a, b, c, d, e, f)
  PERCUDA_FIELDS(7, a, b, c, d, e, f, g)
  PERCUDA_FIELDS(8, a, b, c, d, e, f, g, h)
  PERCUDA_FIELDS(9, a, b, c, d, e, f, g, h, i)
  PERCUDA_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
  PERCUDA_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
  PERCUDA_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  PERCUDA_FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  PERCUDA_FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  PERCUDA_FIELDS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  PERCUDA_FIELDS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  PERCUDA_FIELDS(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
  PERCUDA_FIELDS(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
  PERCUDA_FIELDS(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
  PERCUDA_FIELDS(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
  PERCUDA_FIELDS(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
  PERCUDA_FIELDS(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
#undef PERCUDA_FIELDS
}

// What is copied byte for byte: numbers, and classes that hide them.
template <class Value>
concept Flat =
    std::is_trivially_copyable_v<Value> && !std::is_pointer_v<Value> &&
    (!std::is_aggregate_v<Value> || std::is_empty_v<Value> || requires { std::tuple_size<Value>::value; });

}  // namespace fields

inline std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

class Encoder {
 public:
  template <class Value>
  static std::string encode(const Value& value) {
    Encoder encoder;
    encoder.put(value);
    return std::move(encoder.bytes_);
  }

 private:
  template <class Value>
  void put(const Value& value) {
    if constexpr (fields::Flat<Value>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      fields::with_all(value, [this](const auto&... field) { (this->put(field), ...); });
    }
  }

  void put(const std::string& text) {
    put(text.size());
    bytes_ += text;
  }

  template <class Item>
  void put(const std::vector<Item>& items) {
    put(items.size());
    for (const Item& item : items) put(item);
  }

  template <class Value>
  void put(const std::optional<Value>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

  template <class... Choices>
  void put(const std::variant<Choices...>& value) {
    put(value.index());
    std::visit([this](const auto& choice) { this->put(choice); }, value);
  }

  template <class Value>
  void put(const std::shared_ptr<const Value>& shared) {
    if (put_number_of(shared.get())) put(*shared);
  }

  void put(const Source* source) {
    if (!put_number_of(source)) return;
    put(source->name());
    put(std::string(source->text()));
    put(source->line_of(0));
  }

  void put(const Builtin* builtin) { put(std::string(builtin->name)); }

  // Objects that are shared have numbers from 1. True if this one is new, so that its contents must follow.
  bool put_number_of(const void* object) {
    const auto [entry, is_new] = numbers_.try_emplace(object, numbers_.size());
    put(entry->second);
    return is_new;
  }

  std::string bytes_;
  std::map<const void*, std::size_t> numbers_{{nullptr, 0}};
};

// It owns the sources that the spans of its results point at.
class Decoder {
 public:
  template <class Value>
  Value decode(std::string_view bytes) {
    rest_ = bytes;
    shared_.assign(1, nullptr);
    return take<Value>();
  }

 private:
  template <class Value>
  Value take() {
    Value value{};
    get(value);
    return value;
  }

  std::string_view take_bytes(std::size_t count) {
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  template <class Value>
  void get(Value& value) {
    if constexpr (fields::Flat<Value>) {
      take_bytes(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    } else {
      fields::with_all(value, [this](auto&... field) { (this->get(field), ...); });
    }
  }

  void get(std::string& text) { text = take_bytes(take<std::size_t>()); }

  template <class Item>
  void get(std::vector<Item>& items) {
    items.clear();
    for (auto left = take<std::size_t>(); left > 0; --left) items.push_back(take<Item>());
  }

  template <class Value>
  void get(std::optional<Value>& value) {
    value = take<bool>() ? std::optional(take<Value>()) : std::nullopt;
  }

  template <class... Choices>
  void get(std::variant<Choices...>& value) {
    const auto chosen = take<std::size_t>();
    std::size_t at = 0;
    ((at++ == chosen ? get(value.template emplace<Choices>()) : void()), ...);
  }

  template <class Value>
  void get(std::shared_ptr<const Value>& shared) {
    shared = take_shared<Value>([this] { return std::make_shared<Value>(take<Value>()); });
  }

  void get(const Source*& source) {
    source = take_shared<Source>([this] {
               auto name = take<std::string>();
               auto text = take<std::string>();
               return sources_.emplace_back(
                   std::make_shared<Source>(std::move(name), std::move(text), take<int>()));
             }).get();
  }

  void get(const Builtin*& builtin) { builtin = find_builtin(take<std::string>()); }

  template <class Value, class Make>
  std::shared_ptr<const Value> take_shared(const Make& make) {
    const auto number = take<std::size_t>();
    if (number == shared_.size()) {
      shared_.emplace_back();
      std::shared_ptr<const void> made = make();
      shared_[number] = std::move(made);
    }
    return std::static_pointer_cast<const Value>(shared_.at(number));
  }

  std::string_view rest_;
  std::vector<std::shared_ptr<const void>> shared_;  // By number.
  std::vector<std::shared_ptr<const Source>> sources_;
};

}  // namespace percuda::mpi
