#pragma once

#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <span>
#include <vector>

#include "runtime/interp/machine.hpp"

namespace percuda::interp {

// The subs of a plain kernel. Each has one cell for each variable, so a call puts the present values aside.
class Subs {
 public:
  Subs(const ir::Kernel& kernel, const runtime::Call& call);

  void compile_bodies(const std::function<Step(Machine&)>& compile_body);
  Step compile_call(Machine& caller, const ir::Call& call);
  Step compile_yield(Machine& callee, const ir::Yield& yield);

  // Runs the kernel's own body, and throws what any sub threw.
  void run(Step body);

 private:
  struct Sub {
    Sub(const ir::Kernel& kernel, const runtime::Call& call);

    Machine machine;
    Step body = nullptr;
    std::vector<std::span<std::byte>> cells;
    std::vector<pc::List**> held_lists;
    std::vector<pc::Boxed*> held_boxes;
    std::vector<AnyCode> results;  // Cells, which own what they refer to.
  };

  Flow enter(Sub& sub, const std::vector<Step>& take_arguments);

  std::deque<Sub> subs_;
  std::vector<std::byte> put_aside_;
  std::uintptr_t stack_limit_ = 0;
  // Unwinding a million calls by one exception would take seconds.
  std::exception_ptr thrown_;
};

}  // namespace percuda::interp
