#pragma once

#include "src/core/core.hpp"
#include "src/specialise/boxed_arithmetic.hpp"
#include "src/specialise/guards.hpp"
#include "src/specialise/kind.hpp"
#include "src/specialise/signature.hpp"
#include "src/specialise/writer.hpp"

namespace percuda::specialise {

// Perl's operators on values that are defined numbers, as typed expressions and the checks that they need.
// `span` is where a failure is shown. It guesses that machine arithmetic will do, unless that guess has
// failed.
class Arithmetic {
 public:
  Arithmetic(Writer& writer, const Signature& signature)
      : writer_(writer),
        widening_(signature.widening),
        guards_(writer, signature),
        fraction_(signature.precision == Precision::Single ? ir::Primitive::F32 : ir::Primitive::F64),
        fast_(signature.fast),
        is_plain_(!signature.shapes.empty()) {}

  ir::Primitive type_of(Sort sort) const;
  RoundingGuards& guards() { return guards_; }
  const Widening& widening() const { return widening_; }
  // The sort of a number that may be a double.
  Sort fraction_sort() const { return widening_.boxes_fractions() ? Sort::Number : Sort::Fraction; }
  // A number that perl holds as a double, in that sort.
  Value fraction(const ir::ExprPtr& value) const;
  Value constant(Number number) const;
  // To a sort that holds it.
  ir::ExprPtr widen(const Value& number, Sort sort, Span span);
  ir::ExprPtr truth(const Value& number) const;
  // Rounded, if it is a large integer.
  ir::ExprPtr to_fraction(const Value& number) const;
  // One more than the end of a range.
  ir::ExprPtr past(const ir::ExprPtr& last, Span span);
  // Truncated, as an I64.
  ir::ExprPtr to_signed(const Value& number, Span span,
                        const Complaint& too_large = past_signed(Guess::None));
  // The same, where a number too large is an index out of range.
  ir::ExprPtr to_index(const Value& number, Span span);
  // For where perl dies of NaN instead of reading it as 0.
  Value unless_nan(const Value& number, Span span, const Complaint& complaint);
  // What a typed array stores for it.
  ir::ExprPtr to_storage(const Value& number, Storage storage, Span span);
  // The same for a Perl array or a local one, which must keep the value as it is.
  ir::ExprPtr to_lossless_storage(const Value& number, Storage storage, Span span);

  // The value, if not null, goes into a typed array of integers. If its last operation overflows, then no
  // wider form would make it fit.
  using Stored = std::optional<std::pair<Span, Storage>>;
  [[nodiscard]] Restore<Stored> storing(const core::Expr* value, Storage storage);

  // With `may_be_unsigned`, integer results may go up to 2**64 - 1 even if the operands are signed.
  Value apply(core::Apply apply, const std::vector<Value>& operands, bool may_be_unsigned, Span span);
  Value call(const Builtin& builtin, const std::vector<Value>& operands, Span span);
  // `int($left / $right)`.
  Value whole_ratio(const Value& left, const Value& right, Span span);

 private:
  // Truncated, if it is a fraction.
  Value to_integer(const Value& number, Span span);
  static Complaint past_signed(Guess guess);
  Value as_signed(const Value& number, Span span, const Complaint& too_large);
  ir::ExprPtr to_range_end(const Value& number, bool refuses_nan, Span span);
  ir::ExprPtr boxed_to_storage(const Value& number, Storage storage, Span span);
  bool needs_boxes(core::Apply apply, const Value& left, const Value& right, Span span) const;
  Value fraction_ring(core::Operator op, const Value& left, const Value& right, Span span);
  Value fraction_power(const Value& base, const Value& exponent, Span span);
  ir::ExprPtr to_word(const Value& number, bool is_signed, Span span);
  ir::ExprPtr shift_count(const Value& number, Span span);
  ir::ExprPtr nonzero(const ir::ExprPtr& divisor, bool is_modulus, Span span);

  Value compute(core::Apply apply, const std::vector<Value>& operands, bool may_be_unsigned, Span span);
  Value ring(core::Operator op, const Value& left, const Value& right, bool may_be_unsigned, Span span);
  Value divide(const Value& left, const Value& right, Span span);
  Value modulo(const Value& left, const Value& right, Span span);
  Value power(const Value& base, const Value& exponent, bool may_be_unsigned, Span span);
  Value negate(const Value& number, bool may_be_unsigned, Span span);
  Value absolute(const Value& number, Span span);
  Value bits(core::Apply apply, const Value& left, const Value& right, Span span);
  Value compare(core::Operator op, const Value& left, const Value& right, Span span);
  Value extreme(core::Operator op, const Value& left, const Value& right, Span span);
  Value under_use_integer(core::Operator op, const Value& left, const Value& right, Span span);

  Writer& writer_;
  const Widening& widening_;
  RoundingGuards guards_;
  BoxedArithmetic boxed_{writer_};
  ir::Primitive fraction_;
  bool fast_;
  bool is_plain_;
  Stored stored_;
};

}  // namespace percuda::specialise
