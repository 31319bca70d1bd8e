#include "src/emit/c_text.hpp"

#include <algorithm>
#include <cctype>

#include "src/support/text.hpp"

namespace percuda::emit {
namespace {

bool is_word_byte(char byte) { return byte == '_' || std::isalnum(static_cast<unsigned char>(byte)) != 0; }

// Where the comment or the literal that starts here ends, or `at` if none does.
std::size_t end_of_prose(std::string_view text, std::size_t at) {
  const std::string_view rest = text.substr(at);
  if (rest.starts_with("//")) return std::min(text.find('\n', at), text.size());
  if (rest.starts_with("/*")) return text.find("*/", at) + 2;
  // An apostrophe may separate digits.
  if (rest[0] != '"' && (rest[0] != '\'' || is_word_byte(text[at - 1]))) return at;
  std::size_t end = at + 1;
  while (text.at(end) != rest[0]) end += text[end] == '\\' ? 2 : 1;
  return end + 1;
}

// Just past the bracket that closes the one here.
std::size_t end_of_group(std::string_view code, std::size_t at, char closer) {
  const char opener = code[at];
  for (int depth = 0; at < code.size(); ++at) {
    if (code[at] == opener) ++depth;
    if (code[at] == closer && --depth == 0) break;
  }
  return at + 1;
}

}  // namespace

std::vector<CLine> read_lines(std::string_view text) {
  std::string code(text);
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = end_of_prose(text, at);
    code.replace(at, end - at, end - at, ' ');
    at = std::max(end, at + 1);
  }
  std::vector<CLine> lines;
  int depth = 0;
  for (const std::string_view line : split(text, '\n')) {
    std::string own = code.substr(line.data() - text.data(), line.size());
    depth += static_cast<int>(std::ranges::count(own, '{') - std::ranges::count(own, '}'));
    lines.push_back({line, std::move(own), depth});
  }
  return lines;
}

std::vector<Mention> identifiers_in(std::string_view code) {
  std::vector<Mention> found;
  for (std::size_t at = 0; at < code.size(); ++at) {
    const std::size_t begin = at;
    while (at < code.size() && is_word_byte(code[at])) ++at;
    if (at == begin || std::isdigit(static_cast<unsigned char>(code[begin])) != 0) continue;
    const std::string_view before = code.substr(0, begin);
    found.push_back({code.substr(begin, at - begin),
                     before.ends_with('.') || before.ends_with("->") || before.ends_with("::")});
  }
  return found;
}

// It is the last word before the parameters, the initialiser or the body.
std::string declared_name(std::string_view code) {
  std::string name;
  for (std::size_t at = 0; at < code.size() && name != "operator";) {
    const std::string_view rest = code.substr(at);
    const bool has_operand = name == "alignas" || name == "decltype" || name.starts_with("__");
    if (is_word_byte(rest[0])) {
      name.assign(rest.begin(), std::ranges::find_if_not(rest, is_word_byte));
      at += name.size();
    } else if (rest[0] == '<') {
      at = end_of_group(code, at, '>');
    } else if (rest.starts_with("[[")) {
      at = end_of_group(code, at, ']');
    } else if (rest[0] == '(' && has_operand) {
      at = end_of_group(code, at, ')');
    } else if (rest.starts_with("::")) {
      at += 2;
    } else if (rest.find_first_of("({[=:;,") == 0) {
      break;
    } else {
      ++at;
    }
  }
  return name;
}

}  // namespace percuda::emit
