#pragma once

#include <map>

#include "src/analysis/liveness.hpp"
#include "src/parallel/shorthand.hpp"

namespace percuda::parallel {

bool parses_number(const Stmt& stmt);

// A size from a command line is a string, which each use reads as a number. Where the statements do that to
// what they never change, they get new variables of `host` instead. Gives what the host is to pass for each.
// The statements' `results` stay.
std::map<VariableId, ExprPtr> hoist_parsed_numbers(ir::Kernel& host, Block& statements,
                                                   const std::vector<VariableId>& results);

}  // namespace percuda::parallel
