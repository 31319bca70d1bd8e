#include "src/emit/window_printer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace percuda::emit {
namespace {

int bytes_ahead_of(const schedule::RowWindow& window) { return window.goes_up ? 512 : -512; }

}  // namespace

WindowPrinter::WindowPrinter(CExpressions& scalars, LaneExpressions& vectors,
                             std::vector<schedule::RowWindow> windows)
    : vectors_(vectors),
      windows_(std::move(windows)),
      step_(scalars.claim("step")),
      trips_(scalars.claim("steps")),
      entered_(scalars.claim("entered")) {
  for (const schedule::RowWindow& window : windows_)
    names_.push_back(scalars.claim(scalars.name(window.place.array) + "_window"));
  vectors_.stage([this](const schedule::Place& place) { return element_at(place); });
}

bool WindowPrinter::stores() const {
  return std::ranges::any_of(windows_,
                             [](const schedule::RowWindow& window) { return window.stored.has_value(); });
}

std::string WindowPrinter::declarations() const {
  constexpr int padding = 8;
  std::string text = fmt::format("int {}, {};\npc::u32 {};\n", step_, trips_, entered_);
  for (std::size_t at = 0; at < windows_.size(); ++at) {
    text += fmt::format("pc::Lanes<{}> {}[{}];\n", vectors_.element_type(windows_[at].place.array),
                        names_[at], schedule::trips_of_window + windows_[at].span + padding);
  }
  return text;
}

std::string WindowPrinter::before_loop() const { return fmt::format("{} = 0;\n{} = 1;\n", step_, trips_); }

// A window is in the order of memory, whichever way the loop goes.
std::string WindowPrinter::column(std::size_t window, std::int64_t beyond) const {
  return fmt::format("{}[{} + {}]", names_[window],
                     windows_[window].goes_up ? step_ : fmt::format("{} - 1 - {}", trips_, step_), beyond);
}

std::optional<std::string> WindowPrinter::element_at(const schedule::Place& place) const {
  for (std::size_t at = 0; at < windows_.size(); ++at) {
    if (const std::optional<std::int64_t> beyond = windows_[at].column_of(place)) return column(at, *beyond);
  }
  return std::nullopt;
}

std::string WindowPrinter::before_trip(const std::string& trips_left, const std::string& on) {
  const std::string most = std::to_string(schedule::trips_of_window);
  std::string text = fmt::format(
      "  {} = 0;\n  {} = {};\n  {} = PC_BITS({});\n", step_, trips_,
      trips_left.empty() ? most : fmt::format("{0} < {1} ? {0} : {1}", trips_left, most), entered_, on);
  for (std::size_t at = 0; at < windows_.size(); ++at) {
    const schedule::RowWindow& window = windows_[at];
    if (!window.is_loaded) continue;
    const std::string first =
        vectors_.first_offset(window.place) + (window.goes_up ? "" : fmt::format(" + 1 - {}", trips_));
    text +=
        fmt::format("  pc::pack<{}>({}, {}, {} + {}, {});\n", vectors_.element_type(window.place.array),
                    names_[at], vectors_.walk(window.place.array, first, window.across, ir::Polynomial(1)),
                    trips_, window.span, bytes_ahead_of(window));
  }
  return fmt::format("if (__builtin_expect(++{} == {}, false)) {{\n{}}}\n", step_, trips_, text);
}

std::string WindowPrinter::after_trip(const std::string& on) {
  std::string text;
  for (std::size_t at = 0; at < windows_.size(); ++at) {
    const schedule::RowWindow& window = windows_[at];
    if (!window.stored) continue;
    const std::string back = window.goes_up ? " - " + step_ : "";
    const std::string first =
        fmt::format("{} + {}{}", vectors_.first_offset(window.place), *window.stored, back);
    text += fmt::format("  pc::unpack<{}>(&{}{}, {}, {} + 1, {}, {});\n",
                        vectors_.element_type(window.place.array), column(at, *window.stored), back,
                        vectors_.walk(window.place.array, first, window.across, ir::Polynomial(1)), step_,
                        entered_, bytes_ahead_of(window));
  }
  return fmt::format("if (__builtin_expect({} + 1 == {} || !PC_ANY({}), false)) {{\n{}}}\n", step_, trips_,
                     on, text);
}

}  // namespace percuda::emit
