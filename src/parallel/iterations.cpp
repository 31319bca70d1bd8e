#include "src/parallel/iterations.hpp"

#include <fmt/core.h>

#include <utility>

namespace percuda::parallel {
namespace {

// Below these, a fraction counts as an integer does.
ir::Range safe_integers(Primitive fraction) {
  const Int128 limit = ir::exact_integers(fraction).greatest / 2;
  return {-limit, limit};
}

}  // namespace

Iterations::Iterations(Draft& whole, ir::CountedLoop loop, Span where, ir::VariableSet used_later)
    : draft(whole),
      kernel(whole.kernel),
      span(where),
      control(whole, where),
      live(std::move(used_later)),
      counter(loop.counter),
      body(std::move(loop.body)) {
  control.emit(std::move(loop.header));
  const Primitive type = loop.first->primitive();
  first = control.hold(ir::convert(Primitive::I64, loop.first));
  control.require(ir::is_fraction(type) ? both(is_within(loop.first, safe_integers(type)),
                                               is_equal(ir::convert(type, first), loop.first))
                                        : is_within(loop.first, ir::range_of(Primitive::I64)),
                  fmt::format("{} starts as a whole number", draft.name_of(counter)));
  step = control.hold(control.speculate(loop.step));
  const ExprPtr limit = whole_limit(loop);
  ExprPtr distance = control.speculate(loop.ascends ? minus(limit, first) : minus(first, limit));
  if (loop.includes_limit) distance = control.speculate(plus(distance, word(1)));
  if (step->range != ir::Range::just(loop.ascends ? 1 : -1)) {
    const ExprPtr size = loop.ascends ? step : control.speculate(minus(word(0), step));
    if (!step->as<ir::Constant>()) control.require(is_less(word(0), size));
    distance = ir::apply(Op::Quotient, {control.speculate(plus(distance, minus(size, word(1)))), size});
  }
  count = control.variable("", distance);
  const std::string name = kernel[counter].name;
  number = ir::add_variable(kernel, name.empty() ? "" : name + "_number", Primitive::I64);
  opening = {assign(counter, counter_after(read(number)), span)};
}

// A limit that is a fraction is rounded so that the test gives the same.
ExprPtr Iterations::whole_limit(const ir::CountedLoop& loop) {
  const ExprPtr& inner = ir::without_exact_conversions(loop.limit);
  const ExprPtr& given = inner->type == ir::Type{Primitive::Bool} ? loop.limit : inner;
  const Primitive compared = loop.limit->primitive();
  const ExprPtr limit = given->operands.empty() ? given : control.hold(given);
  ExprPtr whole = ir::convert(Primitive::I64, limit);
  control.require(
      is_within(limit, ir::is_fraction(compared) ? safe_integers(compared) : ir::range_of(Primitive::I64)));
  if (ir::is_fraction(compared)) control.require(is_within(first, safe_integers(compared)));
  if (!ir::is_fraction(limit->type)) return whole;
  const ExprPtr truncated = ir::convert(limit->primitive(), whole);
  if (loop.ascends != loop.includes_limit)
    return control.hold(plus(whole, ir::convert(Primitive::I64, is_less(truncated, limit))));
  return control.hold(minus(whole, ir::convert(Primitive::I64, is_less(limit, truncated))));
}

ExprPtr Iterations::counter_after(const ExprPtr& iterations) const {
  return ir::convert(std::get<Primitive>(kernel[counter].type), plus(first, times(step, iterations)));
}

Block Iterations::cell(const Block& more, const Block* other_body) const {
  Block all = opening;
  ir::append(all, other_body ? *other_body : body);
  ir::append(all, more);
  return all;
}

Stmt Iterations::as_loop() const {
  Block all{opening.front()};
  ir::append(all, body);
  return {span, ir::For{number, word(0), read(count), std::move(all)}};
}

void Iterations::note(VariableId variable, const std::string& what) {
  if (!kernel[variable].name.empty()) notes.push_back(fmt::format("{} is {}", draft.name_of(variable), what));
}

}  // namespace percuda::parallel
