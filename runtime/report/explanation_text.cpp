#include "runtime/report/explanation_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "src/support/text.hpp"

namespace percuda::runtime {
namespace {

using Lines = std::vector<std::string_view>;
using Loops = std::span<const ExplainedLoop>;

std::size_t indent_of(std::string_view line) { return std::min(line.find_first_not_of(" \t"), line.size()); }

// The line at this place and all after it.
Lines lines_from(const Location& place, std::span<const PerlText> texts) {
  for (const PerlText& text : texts) {
    if (text.file != place.file || place.line < text.first_line) continue;
    const Lines lines = split(text.text, '\n');
    const auto skipped = static_cast<std::size_t>(place.line - text.first_line);
    if (skipped < lines.size()) return {lines.begin() + skipped, lines.end()};
  }
  return {place.line_text};
}

// A loop's body is taken to be the lines that are indented under it, and the brace that closes them.
Lines lines_of_loop(const Location& place, std::span<const PerlText> texts) {
  Lines lines = lines_from(place, texts);
  const std::size_t indent = indent_of(lines.front());
  std::size_t count = 1;
  for (std::size_t at = 1; at < lines.size(); ++at) {
    const std::string_view code = trimmed(lines[at]);
    if (code.empty()) continue;
    const bool is_inside = indent_of(lines[at]) > indent || (at == 1 && code == "{");
    if (is_inside || (count > 1 && indent_of(lines[at]) == indent && code.starts_with('}'))) count = at + 1;
    if (!is_inside) break;
  }
  lines.resize(count);
  return lines;
}

std::string_view verdict_of(const ExplainedLoop& loop) { return loop.parallel ? "parallel" : "serial"; }

std::string verdict_lines(const ExplainedLoop& loop) {
  std::string margin = loop.location.line_text.substr(0, std::max(loop.location.column - 1, 0));
  std::ranges::replace_if(
      margin, [](char byte) { return byte != '\t'; }, ' ');
  std::string text = fmt::format("      | {}^ {}: {}\n", margin, verdict_of(loop), loop.reason);
  for (const std::string& detail : loop.details) text += fmt::format("      | {}  {}\n", margin, detail);
  return text;
}

// Removes the first loop from the front of `loops`, with all that lie on its lines.
std::string nest_text(Loops& loops, std::span<const PerlText> texts) {
  const ExplainedLoop& outer = loops.front();
  const Location& start = outer.location;
  bool holds_parallel_loop = false;
  std::string text;
  int number = start.line;
  for (const std::string_view line : lines_of_loop(start, texts)) {
    text += fmt::format("{:5} | {}\n", number, line.substr(0, line.find('\r')));
    while (!loops.empty() && loops.front().location.line == number &&
           loops.front().location.file == start.file) {
      holds_parallel_loop |= loops.front().parallel;
      text += verdict_lines(loops.front());
      loops = loops.subspan(1);
    }
    ++number;
  }
  return fmt::format("{}:{}: {}{}\n{}", start.file, start.line, verdict_of(outer),
                     holds_parallel_loop && !outer.parallel ? ", with parallel parts" : "", text);
}

}  // namespace

std::string explanation_text(const Explanation& explanation, std::span<const PerlText> texts) {
  std::vector<std::string> parts;
  for (Loops loops = explanation.loops; !loops.empty();) parts.push_back(nest_text(loops, texts));
  if (parts.empty()) parts.emplace_back("the kernel has no loop\n");
  if (!explanation.copies.empty()) parts.push_back("copies:\n  " + joined(explanation.copies, "\n  ") + "\n");
  return joined(parts, "\n");
}

}  // namespace percuda::runtime
