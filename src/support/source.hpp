#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace percuda {

// Perl text and where it came from. Spans point at it, so it never moves.
class Source {
 public:
  Source(std::string name, std::string text, int first_line = 1);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  const std::string& name() const { return name_; }
  std::string_view text() const { return text_; }
  int line_of(std::size_t offset) const;
  std::size_t start_of_line(std::size_t offset) const;
  // The line that holds the offset, without its line ending.
  std::string_view line_text(std::size_t offset) const;

 private:
  std::size_t line_index(std::size_t offset) const;

  std::string name_;
  std::string text_;
  int first_line_;
  std::vector<std::size_t> line_starts_;
};

// A run of bytes in a source. The default span is nowhere.
struct Span {
  const Source* source = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  std::string_view text() const { return source ? source->text().substr(begin, end - begin) : ""; }
  int line() const { return source ? source->line_of(begin) : 0; }
  bool contains(Span inner) const {
    return source == inner.source && begin <= inner.begin && inner.end <= end;
  }
  bool operator==(const Span&) const = default;
};

}  // namespace percuda
