#include "runtime/report/explanation_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include "runtime/report/duration_text.hpp"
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

// Two digits are more than the estimates have.
std::string cells_text(double cells) {
  const double unit = std::pow(10, std::max(std::floor(std::log10(cells)) - 1, 0.0));
  return fmt::format("about {:.0f} cells", std::round(cells / unit) * unit);
}

std::string forecast_text(const Forecast& forecast) {
  std::string text =
      fmt::format("rough times, for {} and one {}:\n", counted(forecast.threads, "core"), forecast.card);
  text += fmt::format("  serial {}, cpu {}", duration_text(forecast.serial_seconds),
                      duration_text(forecast.cpu_seconds));
  if (forecast.cells == 0) return text + "\n  auto takes cpu: nothing would run on the GPU\n";
  text += fmt::format(", gpu {} and {} to start it\n", duration_text(forecast.gpu_seconds),
                      duration_text(forecast.gpu_start_seconds));
  const int first = forecast.first_call_on_gpu.value_or(0);
  text += first == 0   ? "  auto takes cpu\n"
          : first == 1 ? "  auto takes gpu\n"
                       : fmt::format("  auto takes cpu, and gpu from about call {} on\n", first);
  if (!forecast.cells_to_gain) return text + "  the GPU is no quicker at any size\n";
  text += fmt::format("  the GPU is quicker from {}, and this call has {}\n",
                      cells_text(*forecast.cells_to_gain), cells_text(forecast.cells));
  return forecast.cells_to_repay ? text + fmt::format("  a single call repays its start from {}\n",
                                                      cells_text(*forecast.cells_to_repay))
                                 : text;
}

}  // namespace

std::string explanation_text(const Explanation& explanation, std::span<const PerlText> texts) {
  std::vector<std::string> parts;
  for (Loops loops = explanation.loops; !loops.empty();) parts.push_back(nest_text(loops, texts));
  if (parts.empty()) parts.emplace_back("the kernel has no loop\n");
  if (!explanation.copies.empty()) parts.push_back("copies:\n  " + joined(explanation.copies, "\n  ") + "\n");
  if (explanation.forecast) parts.push_back(forecast_text(*explanation.forecast));
  return joined(parts, "\n");
}

}  // namespace percuda::runtime
