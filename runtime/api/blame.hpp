#pragma once

#include <span>

#include "runtime/include/percuda.h"
#include "runtime/runner/runner.hpp"

namespace percuda::api {

// The runner reports an argument that does not suit the kernel at the Perl that uses it. For a host the
// mistake is in its own call, so this names the argument, and leaves the Perl to a note. Other errors stay as
// they are.
Diagnostic blame_call_if_at_fault(Diagnostic error, const runtime::Runner& runner,
                                  std::span<const percuda_value> arguments);

}  // namespace percuda::api
