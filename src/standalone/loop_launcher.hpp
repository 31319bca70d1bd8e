#pragma once

#include <string>

#include "src/standalone/interface.hpp"
#include "src/standalone/loops.hpp"

namespace percuda::standalone {

// The number by which a pc::PlainCall knows one of the kernel's arrays.
int number_of_argument(const Interface& interface, const ir::Array& array);

// Adds the function `try_NAME` to the file, which tries the loop on the GPU and says whether that has run. It
// takes a pc::PlainCall, the apparent number of iterations, the request's operands and, if there are results,
// where to box those. An operand is a number of its input's type, a pc::List*, or else boxed.
void add_loop_launcher(const Loop& loop, const std::string& name, const ir::Stmt& request,
                       const ir::Kernel& host, const Interface& interface, Launcher& file);

}  // namespace percuda::standalone
