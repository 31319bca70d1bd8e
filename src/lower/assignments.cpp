// Lowering declarations and assignments.

#include <fmt/core.h>

#include <algorithm>

#include "src/lower/lowerer.hpp"

namespace percuda::core {
namespace {

bool is_undef_call(const ast::Expr& expr) {
  const auto* called = expr.as<ast::Call>();
  return called && called->name == "undef" && called->arguments.empty();
}

bool holds_array(const ast::Expr& target) {
  const auto any = [](const std::vector<ast::ExprPtr>& items) {
    return std::any_of(items.begin(), items.end(),
                       [](const ast::ExprPtr& item) { return holds_array(*item); });
  };
  if (const auto* declared = target.as<ast::Declaration>()) return any(declared->targets);
  if (const auto* comma = target.as<ast::List>()) return any(comma->items);
  return is_array(target);
}

// Perl is silent when these find undef on their left.
bool starts_from_zero(ast::BinaryOp op) {
  using enum ast::BinaryOp;
  return op == Add || op == Subtract || op == BitOr || op == BitXor;
}

void require_my(const ast::Declaration& declaration, Span span) {
  switch (declaration.declarator) {
    case ast::Declarator::My: return;
    case ast::Declarator::Our: not_supported(span, "`our` inside a sub", "declare it outside the sub");
    case ast::Declarator::State: not_supported(span, "`state`", "use `my`, or a constant outside the sub");
    case ast::Declarator::Local: not_supported(span, "`local`", "use `my`, and pass the value to helpers");
  }
}

}  // namespace

ExprPtr Lowerer::assignment(const ast::Assignment& assignment, Span span, bool is_used) {
  if (assignment.op) return compound_assignment(assignment, span, is_used);
  if (takes_list(*assignment.target)) return make_integer(span, list_assignment(assignment, span, is_used));

  Values value{scalar(*assignment.value)};
  if (const auto* declared = assignment.target->as<ast::Declaration>()) {
    return declaration(*declared, span, value).front();
  }
  ExprPtr target;
  builder_.after(value, [&] {
    target = scalar(*assignment.target);
    if (is_used) target = builder_.settle(target);
  });
  assign(target, value[0], span);
  return target;
}

ExprPtr Lowerer::compound_assignment(const ast::Assignment& assignment, Span span, bool is_used) {
  const ast::BinaryOp op = assignment.op.value();
  if (is_array(*assignment.target)) {
    not_supported(span, "changing an array's length", "give it its full size at first");
  }
  Values target{scalar(*assignment.target)};
  if (is_used || short_circuit_form(op)) target[0] = builder_.settle(target[0]);
  if (short_circuit_form(op)) {
    unless_decided(op, target[0], [&] { assign(target[0], scalar(*assignment.value), span); });
    return target[0];
  }
  ExprPtr operand;
  builder_.after(target, [&] { operand = scalar(*assignment.value); });
  const ExprPtr old =
      starts_from_zero(op) ? make(target[0]->span, Apply{Operator::OrZero}, target) : target[0];
  assign(target[0], binary(op, span, {old, operand}), span);
  return target[0];
}

// `use integer` does not touch these.
ExprPtr Lowerer::increment(const ast::Unary& unary, Span span, bool is_used) {
  using enum ast::UnaryOp;
  ExprPtr target = scalar(*unary.operand);
  if (is_used) target = builder_.settle(target);
  const ExprPtr old = make(target->span, Apply{Operator::OrZero}, {target});
  ExprPtr result = target;
  if (is_used && unary.op == PostIncrement) result = builder_.copy(old);
  if (is_used && unary.op == PostDecrement) result = builder_.copy(target);
  const bool goes_up = unary.op == PreIncrement || unary.op == PostIncrement;
  assign(target,
         make(span, Apply{goes_up ? Operator::Add : Operator::Subtract}, {old, make_integer(span, 1)}), span);
  return result;
}

// Returns how many values the right side had, if that is needed.
std::size_t Lowerer::list_assignment(const ast::Assignment& assignment, Span span, bool needs_count) {
  const auto* declared = assignment.target->as<ast::Declaration>();
  const bool needs_all = needs_count || holds_array(*assignment.target);
  if (declared && declared->targets.size() == 1 && is_array(*declared->targets[0]) && !needs_count) {
    require_my(*declared, span);
    const std::string& name = declared->targets[0]->as<ast::Variable>()->name;
    declare(name, new_array({&assignment.value, 1}, span), span);
    return 0;
  }

  if (is_array(*assignment.target)) return array_assignment(assignment, span);

  // The targets are lowered first to count them, but run second.
  Values targets;
  Block locate = builder_.capture([&] { targets = declared ? Values{} : list_targets(*assignment.target); });
  const std::size_t wanted = declared ? declared->targets.size() : targets.size();
  Values given =
      needs_all ? values(*assignment.value, Context::List) : leading_values(*assignment.value, wanted);
  if (declared) {
    declaration(*declared, span, given);
    return given.size();
  }
  if (holds_array(*assignment.target) && given.size() != wanted) {
    not_supported(span, "changing an array's length", "assign as many values as it has");
  }
  for (ExprPtr& value : given) value = builder_.copy(value);
  builder_.splice(std::move(locate));
  for (std::size_t at = 0; at < wanted; ++at) {
    if (targets[at]) assign(targets[at], at < given.size() ? given[at] : make_undef(span), span);
  }
  return given.size();
}

// An array keeps its length, which for a parameter is known only at run time. Returns that length.
std::size_t Lowerer::array_assignment(const ast::Assignment& assignment, Span span) {
  Values given = values(*assignment.value, Context::List);
  for (ExprPtr& value : given) value = builder_.copy(value);
  const ExprPtr target = builder_.hold_array(array(*assignment.target));
  const ExprPtr length = make(span, Form::Length, {target});
  const Die refusal{{"not supported: changing an array's length from ", fmt::format(" to {}", given.size())},
                    {length},
                    Code::NotSupported};
  builder_.branch(make(span, Apply{Operator::NotEqual}, {length, make_integer(span, given.size())}),
                  {{span, refusal}});
  for (std::size_t at = 0; at < given.size(); ++at) {
    assign(make(span, Form::Element, {target, make_integer(span, at)}), given[at], span);
  }
  return given.size();
}

// Settled targets, with null for each `undef`.
Values Lowerer::list_targets(const ast::Expr& target) {
  if (is_undef_call(target)) return {nullptr};
  Values targets;
  if (const auto* comma = target.as<ast::List>()) {
    for (const ast::ExprPtr& item : comma->items) {
      const Values inner = list_targets(*item);
      targets.insert(targets.end(), inner.begin(), inner.end());
    }
    return targets;
  }
  targets = values(target, Context::List);
  for (ExprPtr& place : targets) place = builder_.settle(place);
  return targets;
}

// Declares the variables with these values, and returns the scalar ones.
Values Lowerer::declaration(const ast::Declaration& declaration, Span span, const Values& values) {
  require_my(declaration, span);
  Values declared;
  auto next = values.begin();
  for (const ast::ExprPtr& target : declaration.targets) {
    const auto* named = target->as<ast::Variable>();
    if (is_array(*target)) {
      declare(named->name, make(span, NewArray{}, Values(std::exchange(next, values.end()), values.end())),
              span);
      continue;
    }
    const ExprPtr value = next == values.end() ? make_undef(span) : *next++;
    if (is_undef_call(*target)) continue;
    if (named) declare(named->name, value, span);
    declared.push_back(scalar(*target));
  }
  discard(Values(next, values.end()));
  return declared;
}

void Lowerer::assign(const ExprPtr& target, const ExprPtr& value, Span span) {
  const auto* read = target->as<Read>();
  if (target->is(Form::Element)) {
    builder_.emit(span, Store{target, value});
  } else if (read && builder_.is_writable(read->variable)) {
    builder_.emit(span, Assign{read->variable, value});
  } else if (target->is(Form::Choice)) {
    const ExprPtr held = builder_.copy(value);
    Block then = builder_.capture([&] { assign(target->operands[1], held, span); });
    builder_.branch(target->operands[0], std::move(then),
                    builder_.capture([&] { assign(target->operands[2], held, span); }));
  } else if (target->is(Operator::Subtract) && target->operands[0]->is(Form::Length)) {
    not_supported(span, "changing an array's length", "give it its full size at first");
  } else {
    not_supported(
        span, "assigning to something that a cell does not own, such as a constant, an outer variable or $x",
        "copy it to a `my` variable; to hand a value out, store it in an array parameter");
  }
}

}  // namespace percuda::core
