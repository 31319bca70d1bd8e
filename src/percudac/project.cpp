#include "src/percudac/project.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "runtime/data/value.hpp"
#include "runtime/values/lists.hpp"
#include "runtime/values/rectangles.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

std::string perl_number(const Scalar& scalar) {
  if (!scalar) return "undef";
  const double value = scalar->as_double();
  if (std::isnan(value)) return "9**9**9 - 9**9**9";
  if (std::isinf(value)) return value < 0 ? "-9**9**9" : "9**9**9";
  return scalar->is_integer() ? to_exact_string(*scalar) : fmt::format("{:#}", value);
}

std::string perl_string(std::string_view bytes) {
  std::string text = "\"";
  for (const unsigned char byte : bytes) {
    text += std::isalnum(byte) || byte == ' ' ? std::string(1, static_cast<char>(byte))
                                              : fmt::format("\\x{:02X}", byte);
  }
  return text + '"';
}

std::string perl_literal(const Argument& value) {
  return match(
      value, [](const Scalar& scalar) { return perl_number(scalar); },
      [](const runtime::Text& text) { return perl_string(text.bytes); },
      [](const runtime::ArrayPtr& array) { return perl_literal(runtime::to_list({array})); },
      [](const runtime::UntypedArrayPtr& array) { return perl_literal(runtime::to_list(*array)); },
      [](const runtime::ListPtr& list) {
        std::vector<std::string> items(runtime::length_of(*list));
        for (std::size_t at = 0; at < items.size(); ++at)
          items[at] = perl_literal(runtime::item_of(*list, at));
        return "[" + joined(items, ", ") + "]";
      },
      [](const runtime::HashPtr& hash) {
        std::vector<std::string> pairs;
        for (const auto& [key, item] : hash->entries)
          pairs.push_back(perl_string(key) + " => " + perl_literal(item));
        return "{" + joined(pairs, ", ") + "}";
      });
}

OuterValue outer_value(std::string_view word, std::uint64_t seed, Writer& err) {
  const std::size_t equals = word.find('=');
  if (equals == std::string_view::npos || equals == 0) {
    wrong_usage(fmt::format("--set takes NAME=VALUE, not {}", excerpt(word)), "write it as in --set gain=10");
  }
  const std::string name(word.substr(0, equals));
  const std::string subject = "--set " + name;
  const Expected expected{.takes = Takes::AnyData, .warn = [&](const std::string& message) {
                            err.write(fmt::format("warning: {}: {}\n", subject, message));
                          }};
  return {name, perl_literal(concerning(
                    subject, [&] { return read_value(word.substr(equals + 1), expected, seed); }))};
}

std::optional<std::string> read_if_there(const std::string& path) {
  std::error_code missing;
  return std::filesystem::is_regular_file(path, missing) ? std::optional(read_file(path)) : std::nullopt;
}

}  // namespace

ProjectOptions project_of(const Invocation& invocation, Writer& err) {
  ProjectOptions project{read_if_there, invocation.folders};
  const char* const library_path = std::getenv("PERL5LIB");
  for (const std::string_view folder : split(library_path ? library_path : "", ':')) {
    if (!folder.empty()) project.folders.emplace_back(folder);
  }
  for (const std::string& word : invocation.outer_values) {
    // Arguments take their seeds from 0 up.
    OuterValue value = outer_value(word, ~project.values.size(), err);
    if (std::ranges::count(project.values, value.name, &OuterValue::name) > 0) {
      wrong_usage(fmt::format("--set names {} twice", value.name));
    }
    project.values.push_back(std::move(value));
  }
  return project;
}

}  // namespace percuda::cli
