#pragma once

#include <memory>
#include <span>

#include "runtime/engine/call.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::interp {

// Runs a kernel on this thread, cell by cell in perl's order, and reports any race between cells.
void interpret(const ir::Kernel& kernel, const runtime::Call& call,
               const runtime::Interruption& interruption);

// Code that has only numbers, and whose routines are the caller's to perform. It may be run many times.
class Script {
 public:
  using Server = FunctionRef<Number(ir::Routine routine, std::span<const Number> operands)>;

  Script(const ir::Kernel& kernel, const runtime::Interruption& interruption);
  ~Script();

  void run(const std::vector<Scalar>& inputs, const runtime::Interruption& interruption, Server server);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace percuda::interp
