#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/emit/lane_expressions.hpp"
#include "src/schedule/row_windows.hpp"

namespace percuda::emit {

// Prints what one loop of a gang does with its row windows. While it lives, the lanes' accesses go to them.
class WindowPrinter {
 public:
  WindowPrinter(CExpressions& scalars, LaneExpressions& vectors, std::vector<schedule::RowWindow> windows);
  WindowPrinter(const WindowPrinter&) = delete;
  WindowPrinter& operator=(const WindowPrinter&) = delete;
  ~WindowPrinter() { vectors_.stage({}); }

  bool stores() const;
  std::string declarations() const;
  std::string before_loop() const;
  // `trips_left` is empty if the lanes differ in that.
  std::string before_trip(const std::string& trips_left, const std::string& on);
  std::string after_trip(const std::string& on);

 private:
  std::optional<std::string> element_at(const schedule::Place& place) const;
  // Of the trip at hand.
  std::string column(std::size_t window, std::int64_t beyond) const;

  LaneExpressions& vectors_;
  std::vector<schedule::RowWindow> windows_;
  std::vector<std::string> names_;
  std::string step_;     // Which of the window's trips this is.
  std::string trips_;    // How many it has.
  std::string entered_;  // The bits of the lanes that were on at its start.
};

}  // namespace percuda::emit
