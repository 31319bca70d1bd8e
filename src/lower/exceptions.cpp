#include "src/lower/exceptions.hpp"

#include <fmt/core.h>

#include "src/core/records.hpp"
#include "src/lower/lowering.hpp"
#include "src/lower/unwinding.hpp"

namespace percuda::core {

Exceptions::Exceptions(Lowering& all)
    : kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      variables_(all.variables),
      statements_(all.statements),
      results_(all.results),
      containers_(all.containers),
      assignments_(all.assignments) {}

// The caller's own, if the program around has one.
ExprPtr Exceptions::error_variable(Span span) {
  if (!kernel_.is_plain()) not_supported(span, "`eval` in a grid kernel", "test for the failure beforehand");
  if (std::holds_alternative<HostVariable>(variables_.look_up("$@", span)))
    return variables_.outer_variable("$@", span);
  if (!error_variable_) {
    error_variable_ = variables_.declare_for_call("$@", builder_.literal(span, ""));
  }
  return make(span, Read{*error_variable_});
}

// What perl puts in $@ for it.
ExprPtr Exceptions::thrown_by(const Die& die, Span span) {
  if (die.ending == Die::Ending::Rethrown) return die.values[0];
  if (die.values.empty() && die.ending != Die::Ending::CallersPlace) {
    const bool has_place = die.ending == Die::Ending::Place;
    return builder_.literal(
        span, die.text[0] +
                  (has_place ? fmt::format(" at {} line {}.\n", span.source->name(), span.line()) : "\n"));
  }
  ExprPtr unbuilt =
      make(span, NewArray{.is_hash = true}, {builder_.key(span, message_key), make_integer(span, 1)});
  const bool is_one_value = die.text == std::vector<std::string>(2) && die.ending != Die::Ending::Newline;
  if (!is_one_value) {
    if (!unbuilt_message_) unbuilt_message_ = span;
    return unbuilt;
  }

  // A reference is thrown as it is, and so is a whole line.
  const ExprPtr value = builder_.copy(die.values[0]);
  const ExprPtr is_reference =
      make(span, Form::Or, {make(span, TextOp::Reference, {value}), builder_.is_record(value, message_key)});
  const ExprPtr last = make(span, TextOp::Substring, {value, make_integer(span, -1), make_integer(span, 1)});
  const ExprPtr is_line =
      die.ending != Die::Ending::Place
          ? make_false(span)
          : make(span, Form::And, {value, make(span, TextOp::Equal, {last, builder_.literal(span, "\n")})});
  return make(span, Form::Choice, {make(span, Form::Or, {is_reference, is_line}), value, unbuilt});
}

// Emits the code. If it dies, the error goes to `take`, and the rest of it is left out.
void Exceptions::catching(Span span, const std::function<void()>& build,
                          const std::function<void(const ExprPtr&)>& take) {
  const LabelId end = builder_.label();
  Block code;
  {
    const Restore inside(is_caught_, true);
    code = frames_.in_branch(build);
  }
  catch_deaths(builder_, code, [&](const Die& die, Span place) {
    take(thrown_by(die, place));
    builder_.emit(place, Leave{end});
  });
  builder_.emit(span, Region{end, std::move(code)});
}

// Undef unless a sub has just died.
VariableId Exceptions::pending_error(Span span) {
  if (!pending_error_) pending_error_ = variables_.declare_for_call({}, make_undef(span));
  return *pending_error_;
}

// Emits the code of a sub that is not inlined.
void Exceptions::handing_on_errors(bool is_caught, Span span, const std::function<void()>& build) {
  const Restore caught(is_caught_, is_caught);
  if (!is_caught) return build();
  catching(span, build, [&](const ExprPtr& thrown) {
    builder_.emit(span, Assign{pending_error(span), thrown});
  });
}

void Exceptions::rethrow_after_call(Span span) {
  if (!is_caught_) return;
  const ExprPtr pending = make(span, Read{pending_error(span)});
  builder_.branch(make(span, Apply{Operator::Defined}, {pending}), builder_.capture([&] {
    const ExprPtr thrown = builder_.copy(pending);
    builder_.emit(span, Assign{pending_error(span), make_undef(span)});
    builder_.emit(span, Die{.text = {"", ""}, .values = {thrown}, .ending = Die::Ending::Rethrown});
  }));
}

// `return` leaves only the block.
Pieces Exceptions::eval_block(const ast::Block& body, Context context, Span span) {
  const ExprPtr error = error_variable(span);
  const ExprPtr no_error = builder_.literal(span, "");
  const bool is_list = context == Context::List || context == Context::PaddedList;
  const ExprPtr list = is_list ? containers_.new_array(Pieces{}, span) : nullptr;
  const Restore outer_result(frames_.top().result,
                             Result{is_list ? Context::List : context, body.span, list});
  const Restore outer_exit(frames_.top().exit, builder_.label());
  frames_.top().result.fewest = 0;
  assignments_.assign(error, no_error, span);
  Block code = builder_.capture([&] {
    catching(
        span,
        [&] {
          Block values = builder_.capture([&] { statements_.block(body, &frames_.top().result); });
          builder_.emit(span, Region{frames_.top().exit, std::move(values)});
          assignments_.assign(error, no_error, span);
        },
        [&](const ExprPtr& thrown) {
          assignments_.assign(error, thrown, span);
          if (list) containers_.edit(Edit::How::Resize, {list, make_integer(span, 0)}, span);
        });
  });
  return results_.collect(frames_.top().result, std::move(code), span);
}

void Exceptions::try_catch(const ast::Try& attempt, Result* result, Span span) {
  if (!kernel_.is_plain()) not_supported(span, "`try` in a grid kernel", "test for the failure beforehand");
  error_variable(span);  // By which the host knows that the kernel catches errors.
  const VariableId error = builder_.temporary();
  const LabelId done = builder_.label();
  Block code = builder_.capture([&] {
    builder_.emit(span, Assign{error, make_undef(span)});
    catching(
        span,
        [&] {
          statements_.block(attempt.body, result);
          builder_.emit(span, Leave{done});
        },
        [&](const ExprPtr& thrown) {
          builder_.emit(span, Assign{error, thrown});
        });
    builder_.splice(frames_.in_branch([&] {
      frames_.declare(attempt.variable, make(span, Read{error}), span);
      statements_.block(attempt.handler, result);
    }));
  });
  builder_.emit(span, Region{done, std::move(code)});
}

// Where the error may be caught, an operation's own test is written out as a `die`.
ExprPtr Exceptions::dying_of_operands(Span span, decltype(Expr::node) node, Values operands) {
  const auto* applied = std::get_if<Apply>(&node);
  const auto* called = std::get_if<CallBuiltin>(&node);
  const bool may_die = applied ? applied->op == Operator::Divide || applied->op == Operator::Modulo
                               : called->builtin->domain != Domain::Any;
  if (!is_caught_ || !may_die) return make(span, node, std::move(operands));

  const ExprPtr zero = make_integer(span, 0);
  for (ExprPtr& operand : operands) operand = builder_.copy(operand);
  if (called) {
    const Operator is_outside =
        called->builtin->domain == Domain::Positive ? Operator::LessEqual : Operator::Less;
    const Die death{
        {fmt::format("Can't take {} of ", called->builtin->name), ""}, operands, Code::Arithmetic};
    builder_.branch(make(span, Apply{is_outside}, {operands[0], zero}), {{span, death}});
    return make(span, node, std::move(operands));
  }
  const bool is_modulus = applied->op == Operator::Modulo;
  const ExprPtr divisor = is_modulus ? make(span, Apply{Operator::Int}, {operands[1]}) : operands[1];
  const Die death{.text = {is_modulus ? "Illegal modulus zero" : "Illegal division by zero"},
                  .code = Code::Arithmetic,
                  .ending = Die::Ending::Place};
  builder_.branch(make(span, Apply{Operator::Equal, applied->use_integer}, {divisor, zero}), {{span, death}});
  return make(span, node, std::move(operands));
}

void Exceptions::refuse_propagating(Span span) {
  if (!is_caught_) return;
  const Die refusal{{"not supported: `die` without a message, while $@ holds an error"},
                    {},
                    Code::NotSupported,
                    "write `die $@`"};
  builder_.branch(error_variable(span), {{span, refusal}});
}

// Once the kernel has printed, perl could not take over a call that needs the message's text.
void Exceptions::refuse_printing_beside_unbuilt_message() const {
  if (!unbuilt_message_) return;
  const auto refuse = [&](const Stmt& stmt) {
    if (!stmt.as<Print>()) return;
    not_supported(*unbuilt_message_, "catching a message that has values in it, in a kernel that prints",
                  "die with literal text, or with a reference to a hash");
  };
  for_each_stmt(kernel_.body, refuse);
  for (const Sub& sub : kernel_.subs) for_each_stmt(sub.body, refuse);
}

}  // namespace percuda::core
