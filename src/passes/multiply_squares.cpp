#include "src/passes/multiply_squares.hpp"

#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {

void multiply_squares(Kernel& kernel) {
  const bool is_host_code = !kernel.lists.empty();
  if (is_host_code) return;
  rewrite_bottom_up(kernel.body, [](const ExprPtr& expr) {
    return expr->is(Op::Square) ? apply(Op::Multiply, expr->operands) : expr;
  });
}

}  // namespace percuda::ir
