#pragma once

// Running code on this thread, but on another stack. What the code throws is passed on, and Code::Memory is
// thrown if there is no address space for the stack.

#include <cstddef>
#include <cstdint>

#include "src/support/function_ref.hpp"

namespace percuda::threads {

// Enough for the deepest text and data that the limits allow, and for Clang and NVRTC.
inline constexpr std::size_t stack_for_compiling = std::size_t{6} << 20;

// The bytes below the caller's frame. On a stack that is not known, such as a coroutine's, there are none.
std::size_t stack_room();

// Runs `body` on a stack with room for compiling, which the thread keeps for the next time.
void on_spare_stack(FunctionRef<void()> body);

// Runs `body` on a new stack of that size, of which only the pages that are reached take memory. It gets the
// stack's lowest address.
void on_new_stack(std::size_t bytes, FunctionRef<void(std::uintptr_t bottom)> body);

// Changes stacks only if this one has less room than that, which is at most `stack_for_compiling`.
template <class Body>
void with_stack_room(std::size_t bytes, const Body& body) {
  if (stack_room() >= bytes) return body();
  on_spare_stack(body);
}

}  // namespace percuda::threads
