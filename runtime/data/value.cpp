#include "runtime/data/value.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "runtime/data/array_builder.hpp"
#include "runtime/data/generators.hpp"
#include "runtime/data/json.hpp"
#include "runtime/values/rectangles.hpp"
#include "src/support/text.hpp"

namespace percuda::data {
namespace {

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
  if (const std::optional<FileReference> file = file_named_by(text)) return read_data_file(*file, expected);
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

std::optional<FileReference> file_named_by(std::string_view text) {
  if (const Format* format = format_of(text)) return FileReference{format, text};
  if (looks_like_json(trimmed(text))) return std::nullopt;
  for (std::size_t colon = text.find(':'); colon != std::string_view::npos;
       colon = text.find(':', colon + 1)) {
    const std::string_view path = text.substr(0, colon);
    if (const Format* format = format_of(path)) return FileReference{format, path, text.substr(colon + 1)};
  }
  return std::nullopt;
}

Argument read_data_file(const FileReference& file, const Expected& expected) {
  if (!file.part.empty() && !file.format->has_parts) {
    fail(Code::Data, fmt::format("{} has no part {}", file.path, excerpt(file.part)),
         "only a table's columns and the arrays of an .npz have names");
  }
  const std::string contents = read_file(std::string(file.path));
  Expected of_file = expected;
  of_file.warn = [&](const std::string& message) {
    expected.warn(fmt::format("{}: {}", file.path, message));
  };
  of_file.part = file.part;
  return concerning(file.path, [&] { return file.format->read(contents, of_file); });
}

Argument read_value(std::string_view text, const Expected& expected, std::uint64_t seed) {
  Argument value = read_as_given(text, expected, seed);
  const auto* untyped = std::get_if<runtime::UntypedArrayPtr>(&value);
  if (untyped && expected.takes == Takes::AnyData) return runtime::to_list(**untyped);
  return value;
}

}  // namespace percuda::data
