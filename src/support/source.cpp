#include "src/support/source.hpp"

#include <algorithm>
#include <utility>

namespace percuda {

Source::Source(std::string name, std::string text, int first_line)
    : name_(std::move(name)), text_(std::move(text)), first_line_(first_line), line_starts_{0} {
  for (std::size_t at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1)) {
    line_starts_.push_back(at + 1);
  }
}

std::size_t Source::line_index(std::size_t offset) const {
  return std::upper_bound(line_starts_.begin(), line_starts_.end(), offset) - line_starts_.begin() - 1;
}

int Source::line_of(std::size_t offset) const { return first_line_ + static_cast<int>(line_index(offset)); }

std::size_t Source::start_of_line(std::size_t offset) const { return line_starts_[line_index(offset)]; }

std::string_view Source::line_text(std::size_t offset) const {
  const std::string_view rest = text().substr(start_of_line(offset));
  return rest.substr(0, rest.find_first_of("\r\n"));
}

}  // namespace percuda
