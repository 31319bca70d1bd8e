#pragma once

#include "src/analysis/liveness.hpp"
#include "src/parallel/shorthand.hpp"

namespace percuda::parallel {

// Copy propagation for the lists that the code makes. A variable that only ever gets such a list is replaced
// by the one that it is made in. So is a new list that starts as a copy of another, which is not used again.
// The variables of `kept` stay.
void drop_copies_of_lists(Block& code, const ir::VariableSet& kept = {});

// The variables that hold only lists which these statements have made in them.
ir::VariableSet fresh_lists_in(std::span<const Stmt> code);

}  // namespace percuda::parallel
