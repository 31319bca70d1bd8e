#pragma once

#include "src/kernel/options.hpp"
#include "src/syntax/ast.hpp"

namespace percuda {

// The sub's `:Kernel` attribute, or null.
const ast::Attribute* kernel_attribute(const ast::Sub& sub);

// Throws Code::Option.
KernelOptions read_options(const ast::Attribute& attribute);

}  // namespace percuda
