#include "src/emit/unused_locals.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "src/emit/c_text.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {
namespace {

constexpr std::string_view unused_mark = "[[maybe_unused]] ";

// One variable, whose value calls nothing but casts.
bool is_plain_constant(std::string_view code) {
  constexpr std::array<std::string_view, 7> types{"int", "float", "double", "u32", "i64", "u64", "i128"};
  const auto is_call = [&](const Mention& mention) {
    const char next = code[mention.name.data() + mention.name.size() - code.data()];
    return (next == '(' || next == '<') && std::ranges::count(types, mention.name) == 0;
  };
  return code.starts_with("const ") && !code.starts_with("const auto") && code.ends_with(';') &&
         code.find(',') == std::string_view::npos && std::ranges::none_of(identifiers_in(code), is_call);
}

// Whether the lines that follow a declaration read its variable, in its scope.
bool is_read(const std::string& name, int depth, std::span<const CLine> following) {
  std::optional<int> hidden_from;  // The depth at which another variable has taken the name.
  for (const CLine& line : following) {
    const std::string_view code = trimmed(line.code);
    const int least_depth = code.starts_with('}') && code.ends_with('{') ? line.depth - 1 : line.depth;
    if (least_depth < depth) break;
    if (least_depth < hidden_from) hidden_from.reset();
    if (hidden_from || code.find(name) == std::string_view::npos) continue;
    if (code.starts_with(unused_mark) && declared_name(code) == name) {
      hidden_from = line.depth;
      continue;
    }
    for (const Mention& mention : identifiers_in(code)) {
      if (mention.name == name && !mention.is_member) return true;
    }
  }
  return false;
}

}  // namespace

// From the end, so that what only an unused line uses goes too.
std::string without_unused_locals(std::string_view code) {
  std::vector<CLine> lines = read_lines(code);
  std::vector<std::string> kept;
  for (std::size_t at = lines.size(); at-- > 0;) {
    CLine& line = lines[at];
    std::string text(line.text);
    const bool is_marked = trimmed(line.code).starts_with(unused_mark);
    if ((is_marked || is_plain_constant(trimmed(line.code))) &&
        !is_read(declared_name(line.code), line.depth, std::span(lines).subspan(at + 1))) {
      line.code.clear();
      continue;
    }
    if (is_marked) text.erase(text.find(unused_mark), unused_mark.size());
    kept.push_back(std::move(text));
  }
  return joined({kept.rbegin(), kept.rend()}, "\n");
}

}  // namespace percuda::emit
