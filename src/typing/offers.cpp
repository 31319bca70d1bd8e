// Typing the offer of a loop to the runtime.

#include <algorithm>

#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/prelude/offer.hpp"
#include "src/typing/typer.hpp"

namespace percuda::typing {

using ir::ExprPtr;
using ir::Op;
using ir::Primitive;
using ir::Routine;

namespace {

ExprPtr word(std::size_t value) { return ir::integer(Primitive::I64, value); }

ExprPtr answer_is(const ExprPtr& answer, Op comparison, pc::Answer expected) {
  return ir::apply(comparison, {answer, ir::integer(Primitive::I64, static_cast<pc::i64>(expected))});
}

}  // namespace

// What the runtime may change is first widened to all that the serial code would make of it.
void Typer::offer(const core::Stmt& stmt, const core::Offer& offer) {
  const Meeting end{&stmt, Side::Past};
  Kinds& outcomes = meetings_[{&stmt, Side::Into}];
  for (const core::VariableId result : offer.results) {
    const Kind kind = join(kinds_.value()[result], outcomes[result]);
    if (kind.sort < Sort::Code && kind != (*kinds_)[result]) {
      write(result, widen(read(result, stmt.span), kind, stmt.span), stmt.span);
    }
  }
  const ir::VariableId is_done = writer_.declare({}, Primitive::Bool);
  writer_.emit(ir::Assign{is_done, ir::boolean(false)});
  const auto can_pass = [&](core::VariableId operand) {
    return (*kinds_)[operand].sort < Sort::Code || (*kinds_)[operand].sort == Sort::Array;
  };
  // A parallel loop gives back false as 0, and a string as its number.
  if (std::ranges::all_of(offer.operands, can_pass) && !strings_.keeps_false() &&
      !offers_with_text_.contains(&stmt)) {
    ++conditional_depth_;
    const ExprPtr is_long = condition(*offer.condition);
    --conditional_depth_;
    writer_.emit(ir::If{is_long, writer_.capture([&] { ask_runtime(offer, is_done, stmt.span); })});
  }

  const std::optional<Kinds> before = kinds_;
  ir::Block skipped = writer_.capture([&] { go_to(end); });
  kinds_ = before;
  const std::size_t texts_before = texts_stored_;
  ir::Block serial = block(offer.body);
  if (texts_stored_ != texts_before) has_grown_ |= offers_with_text_.insert(&stmt).second;
  for (const core::VariableId result : offer.results) {
    const Kind kind = kinds_ ? join(outcomes[result], (*kinds_)[result]) : outcomes[result];
    has_grown_ |= kind != std::exchange(outcomes[result], kind);
  }
  ir::append(serial, writer_.capture([&] { go_to(end); }));
  writer_.emit(ir::If{ir::read(kernel_, is_done), std::move(skipped), std::move(serial)});
  continue_from(end);
}

void Typer::ask_runtime(const core::Offer& offer, ir::VariableId is_done, Span span) {
  std::vector<core::VariableId> operands = offer.operands;
  operands.push_back(offer.threshold);
  for (std::size_t place = 0; place < operands.size(); ++place) {
    const Value given = read(operands[place], span);
    const Kind list = lists_.narrowed(given.kind, Sort::List);
    const Kind rows = lists_.narrowed(lists_.content(list), Sort::List);
    writer_.perform(Routine::Pass,
                    {word(place), strings_.box(given), word(given.kind.rank),
                     word(ir::index_of(lists_.holds(rows))), ir::boolean(lists_.has_store_rule(list))});
  }
  const ir::VariableId variable = writer_.declare({}, Primitive::I64);
  writer_.emit(ir::Perform{Routine::Offer, {word(offer.plan)}, variable});
  const ExprPtr answer = ir::read(kernel_, variable);
  writer_.check(answer_is(answer, Op::NotEqual, pc::Answer::Failed), span, {Code::Memory, ""});
  writer_.emit(ir::Assign{is_done, answer_is(answer, Op::Equal, pc::Answer::Done)});
  writer_.unless(answer_is(answer, Op::Equal, pc::Answer::None), [&] {
    for (std::size_t place = 0; place < operands.size(); ++place) {
      if (operands[place] == offer.threshold || std::ranges::count(offer.results, operands[place]) > 0) {
        take_back(operands[place], place, span);
      }
    }
  });
}

// The runtime gives only numbers and undef.
void Typer::take_back(core::VariableId variable, std::size_t place, Span span) {
  const Kind kind = kinds_.value()[variable];
  if (!is_numeric(kind.sort) && kind.sort != Sort::Any) return;
  const ir::VariableId boxed = writer_.declare({}, ir::Handle::Boxed);
  writer_.emit(ir::Perform{Routine::Take, {word(place)}, boxed});
  Kind as_boxed = kind;
  if (kind.sort == Sort::Bool) as_boxed.sort = Sort::Int;
  if (kind.sort == Sort::Whole) as_boxed.sort = Sort::Fraction;
  Value taken = strings_.unbox(ir::read(kernel_, boxed), as_boxed);
  if (kind.sort == Sort::Bool) taken.value = arithmetic_.truth(taken);
  taken.kind = kind;
  write(variable, taken, span);
}

}  // namespace percuda::typing
