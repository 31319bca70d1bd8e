#pragma once

#include "src/core/core.hpp"
#include "src/specialise/kind.hpp"
#include "src/specialise/writer.hpp"

namespace percuda::specialise {

// A defined number of any sort, in a box.
ir::ExprPtr boxed_number(const Value& number);

// Perl's operators in their most general form, which makes no guess: see prelude/tower.hpp. It takes defined
// numbers of any sort. Bit operators and `use integer` work on words, and are not here.
class BoxedArithmetic {
 public:
  explicit BoxedArithmetic(Writer& writer) : writer_(writer) {}

  // A unary operator gets its operand as both.
  Value apply(core::Apply apply, const Value& left, const Value& right, Span span);

 private:
  Value compute(ir::Intrinsic operation, std::vector<ir::ExprPtr> operands);
  Value compare(core::Operator op, const ir::ExprPtr& left, const ir::ExprPtr& right);
  void require_nonzero(const ir::ExprPtr& divisor, std::string_view message, Span span);

  Writer& writer_;
};

}  // namespace percuda::specialise
