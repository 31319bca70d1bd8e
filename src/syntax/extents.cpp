#include "src/syntax/extents.hpp"

#include <algorithm>

namespace percuda::syntax {

char closing_delimiter(char opener) {
  const std::size_t bracket = std::string_view("([{<").find(opener);
  return bracket == std::string_view::npos ? opener : std::string_view(")]}>")[bracket];
}

std::optional<std::size_t> find_closing_delimiter(std::string_view text) {
  const char opener = text.front();
  const char closer = closing_delimiter(opener);
  int depth = 1;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == closer) {
      if (--depth == 0) return at;
    } else if (text[at] == opener) {
      ++depth;
    } else if (text[at] == '\\') {
      ++at;
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> find_heredoc_end(std::string_view lines, std::string_view tag, bool indented) {
  for (std::size_t begin = 0; begin < lines.size();) {
    const std::size_t end = std::min(lines.find('\n', begin), lines.size());
    std::string_view line = lines.substr(begin, end - begin);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (indented) line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    begin = std::min(end + 1, lines.size());
    if (line == tag) return begin;
  }
  return std::nullopt;
}

bool mentions_kernel_attribute(std::string_view text) {
  constexpr std::string_view word = "Kernel";
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const std::string_view before = text.substr(0, text.substr(0, at).find_last_not_of(" \t\r\n") + 1);
    if (before.ends_with(':') && !before.ends_with("::")) return true;
  }
  return false;
}

}  // namespace percuda::syntax
