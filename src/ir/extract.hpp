#pragma once

// Moving statements from one kernel into another.

#include <map>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::ir {

using Renaming = std::map<VariableId, VariableId>;

// Changes both the reads of each variable and the statements that set it.
void rename_variables(Block& block, const Renaming& names);

struct Extraction {
  Kernel kernel;                // It has no inputs yet.
  Renaming variables;           // From those of the whole kernel.
  std::vector<ArrayId> arrays;  // What each of its arrays is in the whole kernel.
};

// Makes a kernel of statements that use the variables and arrays of `whole`, with only those that they use.
Extraction extract(const Kernel& whole, Block body);

// Has the block use another array of the same storage and rank. No variable of its may hold a third.
void replace_array(Kernel& kernel, Block& block, ArrayId old, ArrayId replacement);

// Works out again which arrays each array variable may be part of, and which arrays are written.
void infer_origins(Kernel& kernel);

}  // namespace percuda::ir
