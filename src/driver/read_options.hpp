#pragma once

#include "src/driver/options.hpp"
#include "src/syntax/ast.hpp"

namespace percuda {

// Throws Code::Option.
KernelOptions read_options(const ast::Attribute& attribute);

}  // namespace percuda
