#pragma once

#include <string>
#include <utility>
#include <vector>

#include "src/syntax/ast.hpp"

namespace percuda::syntax {

struct WrittenPerl {
  std::string text;
  std::vector<Span*> spans;                               // All of the tree's. They lack only their source.
  std::vector<std::pair<ast::Declaration*, int>> shared;  // Those with `:Shared`, and their lines.
};

// Writes out a draft (see listing.hpp), and makes its spans offsets in the text. The text is for people, and
// is never parsed.
WrittenPerl write_as_perl(ast::Sub& draft, int first_line);

}  // namespace percuda::syntax
