#pragma once

// For json_reader.cpp alone, since the JSON library is slow to compile.

#include <fmt/core.h>

#include <cstdint>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "runtime/values/lists.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::cli {

// The parser's events that all our readers take alike.
class JsonReader : public nlohmann::json::json_sax_t {
 public:
  bool null() override { return add(std::nullopt); }
  bool boolean(bool value) override { return add(Number::integer(value ? 1 : 0)); }
  bool number_integer(std::int64_t value) override { return add(Number::integer(value)); }
  bool number_unsigned(std::uint64_t value) override { return add(Number::integer(value)); }
  bool number_float(double value, const std::string& /*text*/) override {
    return add(Number::fraction(value));
  }
  bool binary(nlohmann::json::binary_t& /*bytes*/) override { return false; }

  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    std::string_view words = error.what();
    words.remove_prefix(words.find("] ") + 2);  // The library's own name for the error.
    fail(Code::Data, fmt::format("malformed JSON: {}", words),
         R"(write arrays as [[1,2.5],[-3,null]], and "Inf", "-Inf" and "NaN" in quotes)");
  }

 protected:
  virtual bool add(const Scalar& scalar) = 0;
};

// Reads Perl data of any shape.
class JsonDataReader final : public JsonReader {
 public:
  bool string(std::string& text) override {
    has_more_than_numbers_ |= open_.empty() || !parse_number(text);
    return place(runtime::Text{std::move(text)});
  }

  bool start_array(std::size_t /*size*/) override { return open(std::make_shared<runtime::List>()); }
  bool end_array() override { return place(close().list); }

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
  };

  bool add(const Scalar& scalar) override { return place(scalar); }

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

}  // namespace percuda::cli
