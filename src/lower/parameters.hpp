#pragma once

#include <string>
#include <vector>

#include "src/syntax/ast.hpp"

namespace percuda {

struct KernelParameter {
  std::string name = "$";  // Only the sigil if the kernel gives it none.
  Span span;
  bool optional = false;
};

// A kernel's scalar parameters, from its signature or from the statements of its body that read @_. An array
// that takes the rest of the arguments is refused, unless `allows_rest`.
std::vector<KernelParameter> find_parameters(const ast::Sub& kernel, bool allows_rest);

}  // namespace percuda
