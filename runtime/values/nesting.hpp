#pragma once

// Questions about a value with all that it refers to.

#include "runtime/runner/argument.hpp"

namespace percuda::runtime {

// Throws Code::Argument if it is nested more than `deepest_nesting` deep.
void check_nesting(const Argument& value);

// Whether a call has changed it, or any list or hash in it.
bool has_changes(const Argument& value);

// Whether it is a list with text in it, at any depth.
bool holds_text(const Argument& value);

}  // namespace percuda::runtime
