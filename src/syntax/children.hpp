#pragma once

#include <vector>

#include "src/syntax/ast.hpp"

namespace percuda::ast {

// What is directly inside a node.
struct Children {
  std::vector<const Expr*> expressions;
  std::vector<const Block*> blocks;
  std::vector<const Sub*> subs;
};

Children children_of(const Expr& expr);
Children children_of(const Stmt& stmt);

// The sub's `:Kernel` attribute, or null.
const Attribute* kernel_attribute(const Sub& sub);

}  // namespace percuda::ast
