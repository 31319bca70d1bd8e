#pragma once

#include "src/parallel/planning.hpp"

namespace percuda::parallel {

// Adds the code that asks the runtime, and that ends the kernel if the runtime fails. Gives its answer.
ir::ExprPtr request(ir::Kernel& host, std::int64_t number, const ir::ExprPtr& size, ir::Block& code,
                    Span span);

// Writes the host code that asks for offloads.
//
// Asking takes a fraction of a microsecond, which a short inner loop cannot spare. So each place has a credit
// from which every visit takes its size, and asks only when that runs out. The runtime then sets the next.
class HostCalls {
 public:
  explicit HostCalls(ir::Kernel& host) : host_(host) {}

  // The serial statements, behind a request for the offload with this number. `size` is how many iterations
  // there seem to be.
  ir::Block offering(std::size_t number, const Planned& planned, ir::Block serial, const ir::ExprPtr& size,
                     int first_credit);
  // What goes at the start of the kernel.
  ir::Block take_prologue() { return std::exchange(prologue_, {}); }

 private:
  ir::ExprPtr taken(std::size_t place, ir::Primitive type, ir::Block& code);
  ir::Block take_results(const Planned& planned);

  ir::Kernel& host_;
  ir::Block prologue_;
};

}  // namespace percuda::parallel
