#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>

#include "runtime/data/files.hpp"
#include "src/percudac/data.hpp"

namespace percuda::cli {

// While it lives, and from its first second on, shows what is going on and for how long. It writes nothing
// unless standard error is a terminal, and leaves nothing behind there.
class StatusLine {
 public:
  // `activity` is called from another thread.
  explicit StatusLine(std::function<std::string()> activity);
  explicit StatusLine(const std::string& activity) : StatusLine([activity] { return activity; }) {}
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;

  // Writes other text that is bound for standard error, which the line then keeps clear of.
  void print(std::string_view text, Writer& err);

 private:
  void keep_showing(const std::stop_token& stop);
  void show(std::string_view text);

  std::function<std::string()> activity_;
  std::mutex mutex_;
  std::size_t width_shown_ = 0;
  bool other_line_is_open_ = false;
  std::jthread thread_;
};

}  // namespace percuda::cli
