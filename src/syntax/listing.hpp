#pragma once

// A tree that was read from perl's ops has no text for its spans to point into. A listing is that text: the
// tree written out as Perl, with each statement on the line that it came from. Errors and `explain` quote it.

#include <deque>
#include <optional>
#include <string>

#include "src/syntax/ast.hpp"

namespace percuda::syntax {

// The span of a statement or a sub in a draft of a tree. The draft's other spans are empty, no node is in two
// places, and a Declaration's `shared` is the attribute's text.
inline Span on_line(int line) {
  return {nullptr, static_cast<std::uint32_t>(line), static_cast<std::uint32_t>(line)};
}

// In place of that, for a statement that the program does not have. The listing leaves it out.
inline constexpr Span unwritten{nullptr, 1, 0};

class Listing {
 public:
  // Completes the draft in place. `options` is the text in the parentheses of the sub's `:Kernel`. That is
  // parsed, which may throw.
  Listing(const std::string& file, ast::SubPtr draft, const std::optional<std::string>& options);

  const ast::Sub& sub() const { return *sub_; }
  const Source& source() const { return sources_.back(); }

 private:
  std::deque<Source> sources_;  // Those of attributes come first.
  ast::SubPtr sub_;
};

}  // namespace percuda::syntax
