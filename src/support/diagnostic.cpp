#include "src/support/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

namespace percuda {
namespace {

// Blanks as wide as the text: tabs stay tabs, and a UTF-8 character takes one place.
std::string blanks_under(std::string_view text) {
  std::string blanks;
  for (const char byte : text) {
    if ((byte & 0xC0) != 0x80) blanks += byte == '\t' ? '\t' : ' ';
  }
  return blanks;
}

// The part of a very long line that is around the error.
Location windowed(Location location) {
  constexpr std::size_t longest = 200;
  constexpr std::size_t reach = 60;
  std::string& line = location.line_text;
  if (line.size() <= longest) return location;
  const auto start_of_character = [&](std::size_t at) {
    while (at > 0 && at < line.size() && (line[at] & 0xC0) == 0x80) --at;
    return std::min(at, line.size());
  };
  const std::size_t culprit = std::min<std::size_t>(location.column - 1, line.size());
  const std::size_t begin = start_of_character(culprit - std::min(culprit, reach));
  const std::size_t end = start_of_character(culprit + reach);
  const std::string_view lead = begin > 0 ? "..." : "";
  location.width = std::max(std::min(location.width, static_cast<int>(end - culprit)), 1);
  location.column = static_cast<int>(lead.size() + culprit - begin) + 1;
  line = fmt::format("{}{}{}", lead, line.substr(begin, end - begin), end < line.size() ? "..." : "");
  return location;
}

std::string render_message(const std::optional<Location>& location, std::string_view severity,
                           std::string_view message) {
  if (!location) return fmt::format("{}: {}\n", severity, message);
  const Location shown = windowed(*location);
  const std::string_view line = shown.line_text;
  return fmt::format("{}:{}:{}: {}: {}\n{:5} | {}\n      | {}^{}\n", location->file, location->line,
                     location->column, severity, message, location->line, line,
                     blanks_under(line.substr(0, shown.column - 1)), std::string(shown.width - 1, '~'));
}

}  // namespace

std::optional<Location> locate(Span span) {
  if (!span.source) return std::nullopt;
  const std::string_view line = span.source->line_text(span.begin);
  const int offset = static_cast<int>(span.begin - span.source->start_of_line(span.begin));
  const int width = std::min(static_cast<int>(span.end - span.begin), static_cast<int>(line.size()) - offset);
  return Location{span.source->name(), span.line(), offset + 1, std::max(width, 1), std::string(line)};
}

std::string render(const Diagnostic& diagnostic) {
  std::string text = render_message(diagnostic.location, "error", diagnostic.message);
  for (const Note& note : diagnostic.notes) text += render_message(note.location, "note", note.message);
  if (!diagnostic.help.empty()) text += render_message(std::nullopt, "help", diagnostic.help);
  return text;
}

void fail(Code code, Span span, std::string message, std::string help) {
  throw Error(
      {.code = code, .location = locate(span), .message = std::move(message), .help = std::move(help)});
}

void fail(Code code, std::string message, std::string help) {
  fail(code, Span{}, std::move(message), std::move(help));
}

void not_supported(Span span, const std::string& construct, std::string way_round) {
  fail(Code::NotSupported, span, "not supported: " + construct, std::move(way_round));
}

}  // namespace percuda
