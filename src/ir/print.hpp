#pragma once

#include <string>

#include "src/ir/ir.hpp"

namespace percuda::ir {

std::string to_string(const Kernel& kernel);
std::string to_string(const Kernel& kernel, const Stmt& stmt);
std::string to_string(const Kernel& kernel, const Expr& expr);

}  // namespace percuda::ir
