#pragma once

#include <map>
#include <set>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::emit {

// Where C declares each variable that a kernel assigns: in the innermost block that holds all its uses.
struct Declarations {
  // Assignments that declare their variable, and whether it is then constant.
  std::map<const ir::Stmt*, bool> by_assignment;
  // The other variables, by the statement that they come before.
  std::map<const ir::Stmt*, std::vector<ir::VariableId>> before;
};

Declarations place_declarations(const ir::Kernel& kernel);
// For a block that is printed apart from the rest, where the kernel's inputs and `given` are declared.
Declarations place_declarations(const ir::Kernel& kernel, const ir::Block& block,
                                const std::set<ir::VariableId>& given);

}  // namespace percuda::emit
