#pragma once

#include "src/support/source.hpp"
#include "src/syntax/ast.hpp"

namespace percuda {

// These throw an Error with Code::Syntax. The tree's spans point into the source.

ast::Block parse_file(const Source& source);

// Parses the one sub whose `sub` keyword is the first token of the source, and ignores what follows it.
ast::SubPtr parse_leading_sub(const Source& source);

}  // namespace percuda
