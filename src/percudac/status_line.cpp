#include "src/percudac/status_line.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <tuple>
#include <utility>

#include "src/percudac/stopwatch.hpp"

namespace percuda::cli {
namespace {

constexpr std::chrono::milliseconds silence_at_first{1000};
constexpr std::chrono::milliseconds time_between_lines{250};

bool is_in_background() {
  const pid_t foreground = ::tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != ::getpgrp();
}

// A line that wraps cannot be written over.
std::string_view fitted_to_terminal(std::string_view text) {
  winsize size{};
  const bool is_known = ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return is_known ? text.substr(0, size.ws_col - 1) : text;
}

}  // namespace

StatusLine::StatusLine(std::function<std::string()> activity) : activity_(std::move(activity)) {
  if (::isatty(STDERR_FILENO))
    thread_ = std::jthread([this](const std::stop_token& stop) { keep_showing(stop); });
}

void StatusLine::print(std::string_view text, Writer& err) {
  const std::scoped_lock lock(mutex_);
  show("");
  if (!text.empty()) other_line_is_open_ = !text.ends_with('\n');
  err.write(text);
  err.flush();
}

void StatusLine::keep_showing(const std::stop_token& stop) {
  const Stopwatch spent;
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex_);
  auto pause = silence_at_first;
  while (!stopped.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) {
    pause = time_between_lines;
    if (other_line_is_open_ || is_in_background()) continue;
    show(fitted_to_terminal(fmt::format("{}, {} s", activity_(), static_cast<long>(spent.seconds()))));
  }
  show("");
}

// Blanks erase on any terminal. If the write fails, only the status is lost.
void StatusLine::show(std::string_view text) {
  if (text.empty() && width_shown_ == 0) return;
  const std::string line =
      fmt::format("\r{:{}}{}", text, std::max<std::size_t>(width_shown_, 1), text.empty() ? "\r" : "");
  width_shown_ = text.size();
  std::ignore = ::write(STDERR_FILENO, line.data(), line.size());
}

}  // namespace percuda::cli
