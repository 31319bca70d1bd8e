#include "runtime/engine/deep_stack.hpp"

#include "runtime/threads/stack.hpp"

namespace percuda::runtime {

void on_deep_stack(FunctionRef<void(std::uintptr_t limit)> body) {
  constexpr std::size_t bytes = std::size_t{256} << 20;
  // The last call may still offer a loop, which is then compiled.
  threads::on_new_stack(bytes, [&](std::uintptr_t bottom) { body(bottom + threads::stack_for_compiling); });
}

}  // namespace percuda::runtime
