#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <string_view>
#include <utility>

#include "runtime/data/json.hpp"
#include "runtime/values/lists.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::data {
namespace {

class JsonWriter {
 public:
  enum class Purpose { Print, Save };
  JsonWriter(Writer& out, Purpose purpose) : out_(out), purpose_(purpose) {}

  void write(const Argument& value) {
    match(
        value, [&](const Scalar& scalar) { write_scalar(scalar); },
        [&](const runtime::Text& text) { write_string(text.bytes); },
        [&](const runtime::ListPtr& list) { write_list(*list); },
        [&](const runtime::HashPtr& hash) { write_object(*hash); },
        [&](const auto&) { write(ArrayView(value)); });
  }

  void write(const ArrayView& array) {
    std::size_t index = 0;
    write_rows(array, 0, index);
  }

 private:
  void write_scalar(const Scalar& scalar) {
    const bool is_large_double = scalar && !scalar->is_integer() && std::isfinite(scalar->as_double()) &&
                                 std::fabs(scalar->as_double()) > 0x1p53;
    out_.write(is_large_double && purpose_ == Purpose::Save ? with_exponent(scalar->as_double())
                                                            : json_scalar(scalar));
  }

  static std::string with_exponent(double value) {
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific).ptr};
  }

  void write_string(std::string_view text) {
    if (purpose_ == Purpose::Save && !is_utf8(text)) {
      fail(Code::Data,
           fmt::format("JSON cannot hold the string {}, which is not UTF-8", json_string(text.substr(0, 60))),
           "return its bytes as numbers");
    }
    out_.write(json_string(text));
  }

  // Writes the subarray that starts at `index`, and moves `index` past it.
  void write_rows(const ArrayView& array, std::size_t depth, std::size_t& index) {
    if (depth == array.shape().size()) return write_scalar(array[index++]);
    out_.write("[");
    for (std::int64_t row = 0; row < array.shape()[depth]; ++row) {
      if (row > 0) out_.write(",");
      write_rows(array, depth + 1, index);
    }
    out_.write("]");
  }

  void write_list(const runtime::List& list) {
    out_.write("[");
    for (std::size_t index = 0; index < runtime::length_of(list); ++index) {
      if (index > 0) out_.write(",");
      write(runtime::item_of(list, index));
    }
    out_.write("]");
  }

  void write_object(const runtime::Hash& hash) {
    std::string_view separator;
    out_.write("{");
    for (const auto& [key, value] : by_key(hash)) {
      out_.write(std::exchange(separator, ","));
      write_string(key);
      out_.write(":");
      write(*value);
    }
    out_.write("}");
  }

  Writer& out_;
  Purpose purpose_;
};

template <class Value>
void write_json_file(const Value& value, Writer& out) {
  JsonWriter(out, JsonWriter::Purpose::Save).write(value);
  out.write("\n");
}

}  // namespace

std::string number_text(Number number) {
  const double value = number.as_double();
  if (!number.is_integer() && std::fabs(value) < 0x1p63 && value == std::trunc(value)) {
    return std::to_string(static_cast<std::int64_t>(value));
  }
  return to_exact_string(number);
}

std::string json_scalar(const Scalar& scalar) {
  if (!scalar) return "null";
  return std::isfinite(scalar->as_double()) ? number_text(*scalar) : '"' + number_text(*scalar) + '"';
}

void write_json(const Argument& value, Writer& out) {
  JsonWriter(out, JsonWriter::Purpose::Print).write(value);
}
void save_json(const ArrayView& array, Writer& out) { write_json_file(array, out); }
void save_json(const Argument& value, Writer& out) { write_json_file(value, out); }

}  // namespace percuda::data
