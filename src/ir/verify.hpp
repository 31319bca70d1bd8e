#pragma once

#include <string_view>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Throws Code::Internal, naming the stage that made the tree, if it breaks a rule of ir.hpp.
void verify(const Kernel& kernel, std::string_view stage);

}  // namespace percuda::ir
