#include "src/lower/load_time.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <map>

#include "src/syntax/children.hpp"

namespace percuda {
namespace {

bool is_word_character(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_';
}

template <class Visit>
void for_each_word(std::string_view text, const Visit& visit) {
  for (const auto* end = text.begin(); end != text.end();) {
    const auto* const begin = std::find_if(end, text.end(), is_word_character);
    end = std::find_if_not(begin, text.end(), is_word_character);
    if (begin != end && (begin == text.begin() || (begin[-1] != '$' && begin[-1] != '@')))
      visit({begin, end});
  }
}

}  // namespace

// Words are a safe guide to calls: they also show methods, and calls in code that was not parsed.
LoadTimeCode find_load_time_code(std::vector<const ast::Stmt*> statements, std::span<const NamedSub> subs,
                                 const ast::Sub* kernel) {
  const Span kernel_span = kernel ? kernel->span : Span{};
  std::multimap<std::string, const ast::Sub*, std::less<>> unreached;
  for (const NamedSub& named : subs) {
    if (named.sub->span != kernel_span) unreached.emplace(unqualified(named.sub->name), named.sub);
  }

  LoadTimeCode code{std::move(statements), {}, kernel};
  const std::function<void(std::string_view)> reach = [&](std::string_view word) {
    while (const auto entry = unreached.extract(std::string(word))) code.subs.push_back(entry.mapped());
  };
  reach("import");
  for (const ast::Stmt* stmt : code.statements) {
    const std::string_view text = stmt->span.text();
    const bool holds_kernel = stmt->span.contains(kernel_span);
    for_each_word(holds_kernel ? text.substr(0, kernel_span.begin - stmt->span.begin) : text, reach);
    if (holds_kernel) for_each_word(text.substr(kernel_span.end - stmt->span.begin), reach);
  }
  // The list grows while it is walked.
  for (std::size_t next = 0; next < code.subs.size();) for_each_word(code.subs[next++]->span.text(), reach);
  return code;
}

std::optional<Span> find_mention(Span within, const std::string& name) {
  const std::string_view bare_name = std::string_view(name).substr(1);
  const std::string_view text = within.text();
  for (std::size_t at = text.find(bare_name, 1); at != std::string_view::npos;
       at = text.find(bare_name, at + 1)) {
    const std::size_t end = at + bare_name.size();
    const bool ends_word = end == text.size() || !is_word_character(text[end]);
    const bool follows_sigil = std::string_view("$@%#{").find(text[at - 1]) != std::string_view::npos;
    if (ends_word && (follows_sigil || text.substr(0, at).ends_with("::"))) {
      return Span{within.source, static_cast<std::uint32_t>(within.begin + at - 1),
                  static_cast<std::uint32_t>(within.begin + end)};
    }
  }
  return std::nullopt;
}

std::vector<const ast::Expr*> declarations_in(const ast::Expr& expr) {
  if (expr.as<ast::Declaration>()) return {&expr};
  std::vector<const ast::Expr*> found;
  for (const ast::Expr* inner : ast::children_of(expr).expressions) {
    std::ranges::copy(declarations_in(*inner), std::back_inserter(found));
  }
  return found;
}

std::string unqualified(const std::string& name) {
  const std::size_t colons = name.rfind("::");
  if (colons == std::string::npos) return name;
  const bool has_sigil = !is_word_character(name.front()) && name.front() != ':';
  return name.substr(0, has_sigil ? 1 : 0) + name.substr(colons + 2);
}

}  // namespace percuda
