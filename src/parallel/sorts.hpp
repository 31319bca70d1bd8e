#pragma once

#include <optional>
#include <span>

#include "src/parallel/planning.hpp"

namespace percuda::parallel {

// The sort of a typed array. Serial code copies that to a list, sorts the list, and may copy it to an array.
struct SortPlan {
  std::size_t statements;
  ir::Block first;  // Those of them that run in either case.
  Planned planned;
  ir::Block serial;
};

// If the statements start with one. A list is sorted by the heap, which has its own way to the runtime.
std::optional<SortPlan> plan_sort(const ir::Kernel& host, std::span<const ir::Stmt> statements,
                                  const ir::Liveness& liveness);

}  // namespace percuda::parallel
