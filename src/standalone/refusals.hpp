#pragma once

#include <string>

#include "src/ir/ir.hpp"

namespace percuda::standalone {

[[noreturn]] void refuse(Span span, const std::string& construct, const std::string& way_round);

// Refuses strings, hashes, printing, recursion and kinds of memory.
void check_needs_no_runtime(const ir::Kernel& kernel);

}  // namespace percuda::standalone
