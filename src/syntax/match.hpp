#pragma once

#include "src/support/source.hpp"
#include "src/syntax/tree.hpp"

namespace percuda::syntax {

// These run the grammar, and throw an Error with Code::Syntax.
Tree match_file(const Source& source);
Tree match_leading_sub(const Source& source);

}  // namespace percuda::syntax
