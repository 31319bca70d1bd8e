// Tree shaking, by names alone: a name that is mentioned keeps all its overloads. It relies on the prelude's
// layout, in which each declaration has lines of its own.

#include "src/emit/used_prelude.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "src/emit/c_text.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {
namespace {

using CLines = std::span<const CLine>;

constexpr std::string_view namespace_start = "namespace pc {";
constexpr std::string_view namespace_end = "}  // namespace pc";

struct Declaration {
  CLines lines;                    // With its comment. Of a class, those before its members.
  std::vector<std::string> names;  // Any of these keeps it. With none, it is always kept.
  std::vector<Declaration> members;
  CLines closing;
  bool follows_blank = false;
  bool is_in_namespace = false;
  bool is_kept = false;
};

// Takes the first branch of each `#ifdef __CUDACC__`, and of each test that this is not OpenCL.
std::string for_cuda(std::string_view prelude) {
  enum class Branch { Other, Taken, Dropped };
  std::vector<Branch> open;
  std::string text;
  for (const std::string_view line : split(prelude, '\n')) {
    const bool holds = line == "#ifdef __CUDACC__" || line.starts_with("#ifndef PC_OPENCL");
    if (line.starts_with("#if")) open.push_back(holds ? Branch::Taken : Branch::Other);
    const bool is_directive = line.starts_with("#if") || line.starts_with("#el") || line == "#endif";
    const bool is_resolved = is_directive && open.back() != Branch::Other;
    if (!is_resolved && std::ranges::count(open, Branch::Dropped) == 0) text.append(line).append("\n");
    if (is_resolved && line.starts_with("#el")) open.back() = Branch::Dropped;
    if (line == "#endif") open.pop_back();
  }
  return text;
}

std::string code_of(CLines lines) {
  std::string code;
  for (const CLine& line : lines) code += line.code + "\n";
  return code;
}

// The number of lines of the declaration that starts them, where `depth` braces are open.
std::size_t length_of_declaration(CLines lines, int depth) {
  int conditionals = 0;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const std::string_view code = trimmed(lines[at].code);
    conditionals += code.starts_with("#if") ? 1 : code == "#endif" ? -1 : 0;
    if (code.empty() || code.ends_with('\\') || conditionals > 0 || lines[at].depth != depth) continue;
    if (code.starts_with('#') || code.find_last_of(";}:") == code.size() - 1) return at + 1;
  }
  return lines.size();
}

std::vector<Declaration> read_declarations(CLines lines, int depth, bool are_members);

Declaration read_declaration(CLines lines, int depth, bool is_member) {
  Declaration declaration{lines};
  const CLines own{std::ranges::find_if(lines, [](const CLine& line) { return !trimmed(line.code).empty(); }),
                   lines.end()};
  const std::string whole = code_of(own);
  const std::string_view code = trimmed(whole);
  const std::vector<Mention> words = identifiers_in(code);
  const std::string name = declared_name(code);
  const auto body = std::ranges::find_if(lines, [&](const CLine& line) { return line.depth > depth; });

  if (is_member) {
    // Operators are called without their names, and data members make the layout.
    if (code.ends_with('}') && name != "operator") declaration.names = {name};
  } else if (code.starts_with("#if") || name == "extern") {
    for (const Declaration& inner : read_declarations(own.subspan(1, own.size() - 2), own[0].depth, false)) {
      declaration.names.insert(declaration.names.end(), inner.names.begin(), inner.names.end());
    }
  } else if (code.starts_with('#') || name.starts_with("PC_")) {
    // The macro that is defined, or the function that a macro defines.
    if (words.size() > 1) declaration.names = {std::string(words[1].name)};
  } else {
    declaration.names = {name};
    const bool is_class =
        body != lines.end() && (body->code.starts_with("struct ") || body->code.starts_with("class "));
    if (is_class) {
      declaration.lines = {lines.begin(), body + 1};
      declaration.members = read_declarations({body + 1, lines.end() - 1}, depth + 1, true);
      declaration.closing = lines.last(1);
    }
  }
  return declaration;
}

std::vector<Declaration> read_declarations(CLines lines, int depth, bool are_members) {
  std::vector<Declaration> declarations;
  bool follows_blank = false;
  bool is_in_namespace = false;
  while (!lines.empty()) {
    const auto first = std::ranges::find_if_not(
        lines, [](const CLine& line) { return trimmed(line.text).starts_with("//"); });
    if (first == lines.end()) break;
    // A comment above these belongs to a file of the prelude, and to no declaration.
    if (first->text.empty() || first->text == namespace_start || first->text == namespace_end) {
      follows_blank = true;
      if (!first->text.empty()) is_in_namespace = first->text == namespace_start;
      depth = first->depth;
      lines = {first + 1, lines.end()};
      continue;
    }
    const std::size_t length = length_of_declaration(lines, depth);
    declarations.push_back(read_declaration(lines.first(length), depth, are_members));
    declarations.back().follows_blank = std::exchange(follows_blank, false);
    declarations.back().is_in_namespace = is_in_namespace;
    lines = lines.subspan(length);
  }
  return declarations;
}

using Mentioned = std::set<std::string, std::less<>>;

// They are capitalised, and may hide a class of the same name.
Mentioned with_template_parameters(Mentioned known, CLines lines) {
  for (const CLine& line : lines) {
    if (!trimmed(line.code).starts_with("template <")) continue;
    for (const Mention& mention : identifiers_in(line.code)) {
      if (std::isupper(static_cast<unsigned char>(mention.name[0])) != 0) known.emplace(mention.name);
    }
  }
  return known;
}

// Such as `fault_value(Boxed value)`, beside a template of that name, where nothing else has a Boxed.
bool is_overload_for_unused_class(const Declaration& function, const std::vector<Declaration>& all,
                                  const Mentioned& mentioned, const Mentioned& hidden) {
  if (function.names.size() != 1 || std::ranges::count(all, function.names, &Declaration::names) < 2)
    return false;
  const std::string code = code_of(function.lines);
  const std::string opening = *function.names.begin() + "(";
  const std::size_t start = code.find(opening);
  if (start == std::string::npos) return false;
  const std::size_t first = start + opening.size();
  const std::string type = code.substr(first, code.find(' ', first) - first);
  const auto declares_it = [&](const Declaration& other) {
    return std::ranges::count(other.names, type) > 0;
  };
  return std::isupper(static_cast<unsigned char>(type[0])) != 0 && !mentioned.contains(type) &&
         !hidden.contains(type) && std::ranges::any_of(all, declares_it);
}

// Returns whether it has kept anything more.
bool keep_mentioned(std::vector<Declaration>& declarations, Mentioned& mentioned,
                    const Mentioned& outer = {}) {
  bool has_grown = false;
  for (Declaration& declaration : declarations) {
    const auto is_mentioned = [&](const std::string& name) { return mentioned.contains(name); };
    if (!declaration.names.empty() && std::ranges::none_of(declaration.names, is_mentioned)) continue;
    const Mentioned hidden = with_template_parameters(outer, declaration.lines);
    if (is_overload_for_unused_class(declaration, declarations, mentioned, hidden)) continue;
    if (!std::exchange(declaration.is_kept, true)) {
      has_grown = true;
      const std::string code = code_of(declaration.lines);
      for (const Mention& mention : identifiers_in(code)) {
        if (!hidden.contains(mention.name)) mentioned.emplace(mention.name);
      }
    }
    has_grown |= keep_mentioned(declaration.members, mentioned, hidden);
  }
  return has_grown;
}

// Without the remarks that are meant for our own linter.
std::string text_of(CLines lines) {
  std::string text;
  for (const CLine& line : lines)
    text.append(line.text.substr(0, line.text.find("  // NO"
                                                   "LINT")))
        .append("\n");
  return text;
}

std::string print_kept(const std::vector<Declaration>& declarations) {
  std::string text;
  std::set<std::string> printed;  // Two parts of the prelude may have a file in common.
  bool wants_blank = false;
  bool is_in_namespace = false;
  const auto move_to = [&](bool inside) {
    if (std::exchange(is_in_namespace, inside) == inside) return;
    text.append(text.empty() ? "" : "\n").append(inside ? namespace_start : namespace_end).append("\n");
  };
  for (const Declaration& declaration : declarations) {
    wants_blank |= declaration.follows_blank;
    if (!declaration.is_kept) continue;
    const std::string own =
        text_of(declaration.lines) + print_kept(declaration.members) + text_of(declaration.closing);
    if (!declaration.names.empty() && !printed.insert(own).second) continue;
    move_to(declaration.is_in_namespace);
    if (std::exchange(wants_blank, false) && !text.empty() && !text.ends_with(":\n")) text += "\n";
    text += own;
  }
  move_to(false);
  return text;
}

}  // namespace

std::string used_prelude(std::string_view prelude, std::string_view code, std::string_view more_prelude) {
  Mentioned mentioned;
  for (const CLine& line : read_lines(code)) {
    for (const auto& [name, is_member] : identifiers_in(line.code)) {
      if (is_member || name.starts_with("PC_")) mentioned.emplace(name);
    }
  }
  const std::string more = code_of(read_lines(more_prelude));
  for (const Mention& mention : identifiers_in(more)) mentioned.emplace(mention.name);

  const std::string text = for_cuda(prelude);
  const std::vector<CLine> lines = read_lines(text);
  std::vector<Declaration> declarations = read_declarations(lines, 0, false);
  while (keep_mentioned(declarations, mentioned)) {
  }
  return print_kept(declarations);
}

}  // namespace percuda::emit
