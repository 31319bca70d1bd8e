#pragma once

#include <string>

#include "src/syntax/ast.hpp"

namespace percuda::ast {

// The tree in prefix form: `$v->[0] + 1` is `(+ (element (array $v) 0) 1)`.
// Each statement has a line of its own, indented by its depth.
std::string to_string(const Expr& expr);
std::string to_string(const Block& block);
std::string to_string(const Sub& sub);

}  // namespace percuda::ast
