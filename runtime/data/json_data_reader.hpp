#pragma once

// For json_reader.cpp alone, since the JSON library is slow to compile.

#include <fmt/core.h>

#include <cstdint>
#include <memory>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runtime/data/array_builder.hpp"
#include "runtime/values/lists.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::data {

// The parser's events that all our readers take alike.
class JsonReader : public nlohmann::json::json_sax_t {
 public:
  // What each `null` stands for, in order. Any further one is undef.
  void set_nulls(std::span<const Scalar> values) { nulls_ = values; }

  bool null() override {
    if (nulls_.empty()) return add(std::nullopt);
    return add(std::exchange(nulls_, nulls_.subspan(1)).front());
  }
  bool boolean(bool value) override { return add(Number::integer(value ? 1 : 0)); }
  bool number_integer(std::int64_t value) override { return add(Number::integer(value)); }
  bool number_unsigned(std::uint64_t value) override { return add(Number::integer(value)); }
  bool number_float(double value, const std::string& /*text*/) override {
    return add(Number::fraction(value));
  }
  bool binary(nlohmann::json::binary_t& /*bytes*/) override { return false; }

  bool parse_error(std::size_t /*offset*/, const std::string& token,
                   const nlohmann::json::exception& error) override {
    std::string words = error.what();
    words.erase(0, words.find("] ") + 2);  // The library's own name for the error.
    // The token runs from the last string or number, and the fault is at its end.
    constexpr std::size_t longest = 60;
    if (const std::size_t at = words.find(token); token.size() > longest && at != std::string::npos) {
      words.replace(at, token.size() - longest, "...");
    }
    fail(Code::Data, fmt::format("malformed JSON: {}", words),
         "write arrays as [[1,2.5],[-3,null]], with NaN, Infinity or -Infinity where there is no finite "
         "number");
  }

 protected:
  virtual bool add(const Scalar& scalar) = 0;

 private:
  std::span<const Scalar> nulls_;
};

// Reads Perl data of any shape.
class JsonDataReader final : public JsonReader {
 public:
  bool string(std::string& text) override {
    has_more_than_numbers_ |= open_.empty() || !parse_number(text);
    return place(runtime::Text{std::move(text)});
  }

  bool start_array(std::size_t /*size*/) override { return open(std::make_shared<runtime::List>()); }
  bool end_array() override {
    Open closed = close();
    if (!open_.empty() && open_.back().list) {
      open_.back().has_fraction |= closed.has_fraction;
      open_.back().has_large_integer |= closed.has_large_integer;
    } else if (closed.has_fraction && closed.has_large_integer) {
      closed.list = with_whole_doubles(*closed.list);
    }
    return place(std::move(closed.list));
  }

  bool start_object(std::size_t /*size*/) override {
    has_more_than_numbers_ = true;
    return open(nullptr);
  }
  bool key(std::string& name) override {
    open_.back().entries.emplace_back(std::move(name), Scalar{});
    return true;
  }
  bool end_object() override { return place(runtime::hash_of(close().entries)); }

  const runtime::Argument& value() const { return value_; }
  // Whether it is a string, or holds an object or a string that is no number.
  bool has_more_than_numbers() const { return has_more_than_numbers_; }

 private:
  struct Open {
    runtime::ListPtr list;  // Null for an object.
    std::vector<std::pair<std::string, runtime::Argument>> entries;
    bool has_fraction = false;  // In it, or in its rows.
    bool has_large_integer = false;
  };

  static bool is_large_integer(const Scalar& scalar) {
    return scalar && scalar->is_integer() && !is_exact_as_double(scalar->as_integer());
  }

  // Many programs spell 1e18 as an integer. Among fractions it was a double, and an array cannot hold both.
  static runtime::ListPtr with_whole_doubles(const runtime::List& list) {
    auto result = std::make_shared<runtime::List>();
    for (std::size_t index = 0; index < runtime::length_of(list); ++index) {
      runtime::Argument item = runtime::item_of(list, index);
      if (auto* row = std::get_if<runtime::ListPtr>(&item)) *row = with_whole_doubles(**row);
      if (auto* scalar = std::get_if<Scalar>(&item);
          scalar && is_large_integer(*scalar) && equals_a_double(**scalar)) {
        *scalar = Number::fraction((*scalar)->as_double());
      }
      runtime::append(*result, std::move(item));
    }
    return result;
  }

  bool add(const Scalar& scalar) override {
    if (!open_.empty()) {
      open_.back().has_fraction |= scalar && !scalar->is_integer();
      open_.back().has_large_integer |= is_large_integer(scalar);
    }
    return place(scalar);
  }

  bool open(runtime::ListPtr list) {
    if (open_.size() == runtime::deepest_nesting) {
      fail(Code::Data, fmt::format("the data is nested more than {} deep", runtime::deepest_nesting));
    }
    open_.push_back({std::move(list)});
    return true;
  }

  Open close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    return closed;
  }

  bool place(runtime::Argument item) {
    if (open_.empty()) {
      value_ = std::move(item);
    } else if (open_.back().list) {
      runtime::append(*open_.back().list, std::move(item));
    } else {
      open_.back().entries.back().second = std::move(item);
    }
    return true;
  }

  std::vector<Open> open_;
  runtime::Argument value_;
  bool has_more_than_numbers_ = false;
};

}  // namespace percuda::data
