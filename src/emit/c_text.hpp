#pragma once

// Just enough reading of C++ to trim the text that we print ourselves.

#include <string>
#include <string_view>
#include <vector>

namespace percuda::emit {

struct CLine {
  std::string_view text;
  std::string code;  // The text with blanks for its comments and literals.
  int depth = 0;     // The braces that are open after it.
};

std::vector<CLine> read_lines(std::string_view text);

struct Mention {
  std::string_view name;
  bool is_member = false;  // It follows `.`, `->` or `::`.
};

std::vector<Mention> identifiers_in(std::string_view code);

// The name that a declaration of a function, a type or a variable declares.
std::string declared_name(std::string_view code);

}  // namespace percuda::emit
