#pragma once

#include <optional>
#include <string>

#include "src/syntax/ast.hpp"

namespace percuda {

// Where the text first mentions a variable of this name, under any sigil.
std::optional<Span> find_mention(Span within, const std::string& name);

// Where the code, or a sub in it, may change the outer variable of this name or an array that it refers to.
// Assigning to the variable at `definition` is no change.
std::optional<Span> find_change(const ast::Block& code, const std::string& name, Span definition = {});

}  // namespace percuda
