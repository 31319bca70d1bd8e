#include <cmath>
#include <string_view>
#include <utility>

#include "runtime/values/lists.hpp"
#include "src/percudac/data/json.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::cli {
namespace {

// Writes the subarray that starts at `index`, and moves `index` past it.
void write_json_rows(const ArrayView& array, std::size_t depth, std::size_t& index, Writer& out) {
  if (depth == array.shape().size()) return out.write(json_scalar(array[index++]));
  out.write("[");
  for (std::int64_t row = 0; row < array.shape()[depth]; ++row) {
    if (row > 0) out.write(",");
    write_json_rows(array, depth + 1, index, out);
  }
  out.write("]");
}

void write_json_list(const runtime::List& list, Writer& out) {
  out.write("[");
  for (std::size_t index = 0; index < runtime::length_of(list); ++index) {
    if (index > 0) out.write(",");
    write_json(runtime::item_of(list, index), out);
  }
  out.write("]");
}

void write_json_object(const runtime::Hash& hash, Writer& out) {
  std::string_view separator;
  out.write("{");
  for (const auto& [key, value] : by_key(hash)) {
    out.write(std::string(std::exchange(separator, ",")) + json_string(key) + ":");
    write_json(*value, out);
  }
  out.write("}");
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

void write_json(const ArrayView& array, Writer& out) {
  std::size_t index = 0;
  write_json_rows(array, 0, index, out);
}

void write_json(const Argument& value, Writer& out) {
  match(
      value, [&](const Scalar& scalar) { out.write(json_scalar(scalar)); },
      [&](const runtime::Text& text) { out.write(json_string(text.bytes)); },
      [&](const runtime::ListPtr& list) { write_json_list(*list, out); },
      [&](const runtime::HashPtr& hash) { write_json_object(*hash, out); },
      [&](const auto&) { write_json(ArrayView(value), out); });
}

}  // namespace percuda::cli
