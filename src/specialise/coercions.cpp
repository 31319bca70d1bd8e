#include "src/specialise/coercions.hpp"

#include <fmt/core.h>

#include "src/core/fold.hpp"
#include "src/ir/make.hpp"
#include "src/specialise/typing.hpp"

namespace percuda::specialise {

Coercions::Coercions(Typing& all)
    : signature_(all.signature),
      kernel_(all.kernel),
      writer_(all.writer),
      arithmetic_(all.arithmetic),
      strings_(all.strings),
      variables_(all.variables),
      values_(all.values) {}

Guess Coercions::guess_of_undef() const { return silence_.of_undef ? Guess::NeedsNoCoercion : Guess::None; }

// Undef is 0 as a number and empty as a string, just as false is.
Value Coercions::coerced(Value value, Span span) {
  const auto as_false = [&] { return values_.value(*core::make_false(span)); };
  if (!value.defined) return value;
  if (value.kind.sort == Sort::Nothing) return as_false();
  const ir::ExprPtr is_there = std::exchange(value.defined, nullptr);
  value.kind.may_be_undef = false;
  return values_.choose(
      is_there, span, [&] { return value; }, as_false);
}

// Checks that the value, which `expr` gave, is not undef.
Value Coercions::defined(Value value, const core::Expr& expr) {
  if (!value.defined) return value;
  const Span origin = value.kind.past_end;
  const std::string cause =
      origin.source ? fmt::format("; it may come of a read out of range on line {}", origin.line()) : "";
  writer_.check(
      value.defined, expr.span,
      {Code::Uninitialized, "Use of uninitialized value{subject}", "give it a value, or a default with `//`",
       (expr.as<core::Constant>() ? "" : " " + quote(expr.span, "here")) + cause, guess_of_undef()});
  if (value.kind.sort == Sort::Nothing) return arithmetic_.constant(Number::integer(0));

  value.kind.may_be_undef = false;
  value.kind.past_end = {};
  value.defined = nullptr;
  variables_.narrow(expr, value.kind);
  return value;
}

// The value as a number, or still as undef.
Value Coercions::numeric(const Value& value, Span span) {
  const Sort sort = value.kind.sort;
  if (sort == Sort::Bool && value.kind.keeps_false) {
    Value number = value;
    number.kind.keeps_false = false;
    return number;
  }
  if (sort <= Sort::Number) return value;
  if (sort <= Sort::Any) return strings_.as_number(value, is_silent_of_text(), span);
  if (sort == Sort::Code)
    not_supported(span, "a reference to a sub as a value", "call it, or pass it to a helper");
  const ir::Array& whole = kernel_[value.kind.arrays.front()];
  fail(Code::Type, span,
       fmt::format("wrong rank: {} is an array where a number is needed; {} has {} dimension{}",
                   quote(span, "this"), whole.name, whole.rank, whole.rank == 1 ? "" : "s"),
       "add a subscript, or pass a value of lower rank");
}

}  // namespace percuda::specialise
