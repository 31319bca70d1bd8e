#pragma once

#include <optional>

#include "src/ir/ir.hpp"

namespace percuda::ir {

struct QuickLoop {
  Block guard;  // Leaves if `body` would not do what the loop's own does.
  Block body;
};

// For the loop's trips from `first` on, of which there is at least one. Nothing if no test could be moved out
// of it.
std::optional<QuickLoop> make_quick_loop(Kernel& kernel, const For& loop, const ExprPtr& first,
                                         LabelId otherwise);

}  // namespace percuda::ir
