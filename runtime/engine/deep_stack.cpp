#include "runtime/engine/deep_stack.hpp"

#include <algorithm>

#include "runtime/threads/stack.hpp"
#include "src/support/memory_budget.hpp"

namespace percuda::runtime {

void on_deep_stack(FunctionRef<void(std::uintptr_t limit)> body) {
  std::size_t bytes = std::size_t{256} << 20;
  if (const MemoryBudget* budget = MemoryBudget::current())
    bytes = threads::stack_for_compiling + std::min(bytes - threads::stack_for_compiling, budget->limit());
  // The last call may still offer a loop, which is then compiled.
  threads::on_new_stack(bytes, [&](std::uintptr_t bottom) { body(bottom + threads::stack_for_compiling); });
}

}  // namespace percuda::runtime
