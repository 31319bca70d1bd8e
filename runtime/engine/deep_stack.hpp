#pragma once

#include <cstdint>

#include "src/support/function_ref.hpp"

namespace percuda::runtime {

// Runs `body` on this thread, but on a stack that has room for recursion as deep as Perl programs go. It gets
// the address below which it should start no further call. What it throws is passed on.
void on_deep_stack(FunctionRef<void(std::uintptr_t limit)> body);

}  // namespace percuda::runtime
