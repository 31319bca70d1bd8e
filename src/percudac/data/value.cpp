#include "src/percudac/data/value.hpp"

#include <fmt/core.h>

#include <charconv>
#include <filesystem>

#include "runtime/array/generate.hpp"
#include "runtime/values/rectangles.hpp"
#include "src/percudac/data/array_builder.hpp"
#include "src/percudac/data/json.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

Shape parse_shape(std::string_view text) {
  Shape shape;
  const std::string lower = lower_case(text);
  for (const std::string_view part : split(lower, 'x')) {
    std::int64_t extent = 0;
    const auto [stop, error] = std::from_chars(part.begin(), part.end(), extent);
    if (error != std::errc{} || stop != part.end() || extent < 0 || shape.size() == greatest_rank) {
      fail(Code::Data, fmt::format("{} is not a shape", excerpt(text)),
           "join the extents with x, as in 1000 or 480x640x3");
    }
    shape.push_back(extent);
  }
  return shape;
}

// Null if there is no such generator.
runtime::ArrayPtr generate(std::string_view text, std::optional<Storage> type, std::uint64_t seed) {
  const auto shape = [&] { return parse_shape(text.substr(text.find(':') + 1)); };
  if (text.starts_with("zeros:")) {
    return std::make_shared<runtime::Array>(type.value_or(Storage::I64), shape());
  }
  if (text.starts_with("iota:")) return runtime::iota(type.value_or(Storage::I64), shape());
  if (text.starts_with("random:")) return runtime::random(type.value_or(Storage::F64), shape(), seed);
  return nullptr;
}

bool looks_like_json(std::string_view text) {
  return text.find_first_of("[{\"") == 0 || text == "null" || text == "true" || text == "false";
}

[[noreturn]] void refuse_value(std::string_view text, const Expected& expected) {
  std::error_code unreachable;
  if (std::filesystem::is_regular_file(text, unreachable)) {
    fail(Code::Data, fmt::format("the format of the file {} is not known", text),
         "save it as one of " + known_extensions());
  }
  const std::string message = fmt::format("{} is not a value", excerpt(text));
  if (text.find(',') != std::string_view::npos &&
      text.find_first_not_of("0123456789+-.,() ") == std::string_view::npos) {
    fail(Code::Data, message,
         "write an array in square brackets, as in '[1,2,3]', and a number as in 1234.5");
  }
  const bool may_be_text = !expected.type && expected.takes != Takes::OnlyNumbers && expected.rank == 0;
  fail(Code::Data, message,
       "write a number, JSON, zeros:SHAPE, iota:SHAPE, random:SHAPE, or a file that ends in " +
           known_extensions() +
           (may_be_text ? R"(; a string needs quotes that outlast the shell's: '"ACGT"')" : ""));
}

Argument read_as_given(std::string_view text, const Expected& expected, std::uint64_t seed) {
  if (const Format* format = format_of(text)) {
    const std::string contents = read_file(std::string(text));
    Expected of_file = expected;
    of_file.warn = [&](const std::string& message) { expected.warn(fmt::format("{}: {}", text, message)); };
    return concerning(text, [&] { return format->read(contents, of_file); });
  }
  text = trimmed(text);
  if (const Scalar number = parse_number(text)) {
    return expected.type ? stored_scalar(*expected.type, number) : number;
  }
  if (looks_like_json(text)) return read_json(text, expected);
  if (const runtime::ArrayPtr array = generate(text, expected.type, seed)) {
    if (expected.type) return array;
    return std::make_shared<runtime::UntypedArray>(runtime::UntypedArray{array, nullptr});
  }
  refuse_value(text, expected);
}

}  // namespace

Argument read_value(std::string_view text, const Expected& expected, std::uint64_t seed) {
  Argument value = read_as_given(text, expected, seed);
  const auto* untyped = std::get_if<runtime::UntypedArrayPtr>(&value);
  if (untyped && expected.takes == Takes::AnyData) return runtime::to_list(**untyped);
  return value;
}

}  // namespace percuda::cli
