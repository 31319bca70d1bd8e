#include "src/lower/assignments.hpp"

#include <algorithm>

#include "src/lower/lowering.hpp"

namespace percuda::core {
namespace {

// Perl is silent when these find undef on their left.
bool starts_from_zero(ast::BinaryOp op) {
  using enum ast::BinaryOp;
  return op == Add || op == Subtract || op == BitOr || op == BitXor;
}

bool is_substring(const Expr& expr) { return expr.as<TextOp>() && *expr.as<TextOp>() == TextOp::Substring; }

bool is_bits(const Expr& expr) { return expr.as<TextOp>() && *expr.as<TextOp>() == TextOp::Bits; }

bool is_declared_after(const ExprPtr& meaning, VariableId earlier) {
  const auto* read = meaning->as<Read>();
  return read ? read->variable > earlier : std::ranges::any_of(meaning->operands, [&](const ExprPtr& part) {
    return is_declared_after(part, earlier);
  });
}

}  // namespace

AssignmentLowering::AssignmentLowering(Lowering& all)
    : hindsight_(all.hindsight),
      kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      expressions_(all.expressions),
      containers_(all.containers),
      list_assignments_(all.list_assignments),
      new_strings_(all.new_strings),
      byte_edits_(all.byte_edits),
      subs_(all.subs),
      state_(all.state),
      arguments_(all.arguments) {}

ExprPtr AssignmentLowering::settled_target(const ExprPtr& target) {
  if (!is_bits(*target)) return builder_.settle(target);
  return make(target->span, target->node,
              {builder_.settle(target->operands[0]), target->operands[1], target->operands[2]});
}

ExprPtr AssignmentLowering::assignment(const ast::Assignment& assignment, Span span, bool is_used) {
  if (assignment.op) return compound_assignment(assignment, span, is_used);
  if (takes_list(*assignment.target)) {
    return expressions_.last_of(
        list_assignments_.list_assignment(assignment, span, is_used ? Context::Scalar : Context::Void), span);
  }

  if (const ast::Declaration* kept = state_in(*assignment.target))
    return state_.declare_state(*kept, assignment.value.get(), span).front().parts[0];

  Values value{expressions_.scalar(*assignment.value)};
  if (const auto* declared = assignment.target->as<ast::Declaration>()) {
    return list_assignments_.declaration(*declared, span, as_pieces(value)).front().parts[0];
  }
  ExprPtr target;
  builder_.after(value, [&] {
    target = expressions_.scalar(*assignment.target);
    if (is_used) target = settled_target(target);
  });
  assign(target, value[0], span);
  return target;
}

ExprPtr AssignmentLowering::compound_assignment(const ast::Assignment& assignment, Span span, bool is_used) {
  const ast::BinaryOp op = assignment.op.value();
  if (is_array(*assignment.target)) {
    not_supported(span, "an operator's assignment to a whole array", "write it out: `@v = (@v) x 2`");
  }
  Values target{expressions_.scalar(*assignment.target)};
  if (is_used || short_circuit_form(op)) target[0] = settled_target(target[0]);
  if (short_circuit_form(op)) {
    // Perl makes the element even if it then assigns nothing.
    if (kernel_.is_plain() && op == ast::BinaryOp::And && target[0]->is_part()) {
      builder_.branch(make(span, Apply{Operator::Defined}, target), {},
                      builder_.capture([&] { assign(target[0], make_undef(span), span); }));
    }
    expressions_.unless_decided(op, target[0],
                                [&] { assign(target[0], expressions_.scalar(*assignment.value), span); });
    return target[0];
  }
  ExprPtr operand;
  const auto lower_operand = [&] { operand = expressions_.scalar(*assignment.value); };
  if (is_bits(*target[0])) {
    target[0] = settled_target(target[0]);
    lower_operand();
  } else {
    target[0] = builder_.place_before(target[0], lower_operand);
  }
  ExprPtr old = starts_from_zero(op) ? make(target[0]->span, Apply{Operator::OrZero}, target) : target[0];
  if (op == ast::BinaryOp::Concatenate) old = make(span, Form::DefinedOr, {old, builder_.literal(span, "")});
  assign(target[0], expressions_.binary(op, span, {old, operand}, true), span);
  return target[0];
}

// `use integer` does not touch these.
ExprPtr AssignmentLowering::increment(const ast::Unary& unary, Span span, bool is_used) {
  using enum ast::UnaryOp;
  ExprPtr target = expressions_.scalar(*unary.operand);
  if (is_used) target = settled_target(target);
  const ExprPtr old = make(target->span, Apply{Operator::OrZero}, {target});
  ExprPtr result = target;
  if (is_used && unary.op == PostIncrement) result = builder_.copy(old);
  if (is_used && unary.op == PostDecrement) result = builder_.copy(target);
  const bool goes_up = unary.op == PreIncrement || unary.op == PostIncrement;
  assign(target,
         make(span,
              Apply{.op = goes_up ? Operator::Add : Operator::Subtract,
                    .works_on_text = goes_up,
                    .counts_text = goes_up && kernel_.is_plain()},
              {old, make_integer(span, 1)}),
         span);
  return result;
}

void AssignmentLowering::assign_part(const ExprPtr& target, const ExprPtr& value, Span span) {
  const auto* whole = target->operands[0]->as<Read>();
  const bool is_copy = whole && (kernel_.has_aliases ? whole->variable == kernel_.rest
                                                     : containers_.stands_for_aliases(whole->variable));
  if (is_copy && !builder_.ask_for_aliases()) {
    not_supported(span,
                  kernel_.is_plain() ? "assigning to a scalar of the kernel's caller, through @_"
                                     : "changing a value through @_ or a list, in a grid kernel",
                  "copy it to a `my` variable; to hand a value out, return it or store it in an array");
  }
  if (!kernel_.is_plain() && target->is(Form::Entry) && !target->operands[1]->as<Literal>()) {
    not_supported(target->span, "writing a hash with a computed key, in a grid kernel",
                  "use an array, indexed by numbers");
  }
  builder_.emit(span, Store{target, value});
}

void AssignmentLowering::assign_variable(VariableId variable, const ExprPtr& value, Span span) {
  // Each trip of a loop reuses its variables, so a closure over them must not outlive the trip.
  const std::optional<std::size_t> closure = builder_.closure_in(*value);
  const auto is_younger = [&](const auto& bound) { return is_declared_after(bound.second, variable); };
  const auto is_looping = [](const Frame& caller) { return !caller.loops.empty(); };
  if (closure && std::ranges::any_of(subs_.callee_of(*closure).captured, is_younger) &&
      (frames_.lexical("$_") || std::ranges::any_of(frames_.all(), is_looping))) {
    if (!kernel_.is_plain())
      not_supported(span, "keeping a closure past the trip of the loop that made it, in a grid kernel",
                    "declare its variable inside the loop");
    hindsight_.learn(Need::ClosureValues);
  }
  builder_.emit(span, Assign{variable, value});
}

void AssignmentLowering::assign(const ExprPtr& target, const ExprPtr& value, Span span) {
  const auto* read = target->as<Read>();
  arguments_.refuse_changing_copied(target, span);
  if (target->is_part()) {
    assign_part(target, value, span);
  } else if (read && builder_.is_writable(read->variable)) {
    assign_variable(read->variable, value, span);
  } else if (target->is(Form::Choice)) {
    const ExprPtr held = builder_.copy(value);
    Block then = builder_.capture([&] { assign(target->operands[1], held, span); });
    builder_.branch(target->operands[0], std::move(then),
                    builder_.capture([&] { assign(target->operands[2], held, span); }));
  } else if (target->is(Operator::Subtract) && target->operands[0]->is(Form::Length)) {
    containers_.edit(Edit::How::Resize, {target->operands[0]->operands[0], plus(value, 1)}, span);
  } else if (is_bits(*target)) {
    byte_edits_.assign_bits(*target, value, span);
  } else if (is_substring(*target)) {
    new_strings_.assign_substring(*target, value, span);
  } else if (kernel_.has_aliases && (may_be_alias(*target) || is_extreme(*target)) && !read) {
    builder_.emit(span, Store{builder_.stand_in(target), value});
  } else if (kernel_.is_plain()) {
    if (builder_.ask_for_aliases()) return;
    not_supported(span, "assigning to a constant, an argument in @_ or part of a string",
                  "copy it to a `my` variable; to hand a value out, return it");
  } else {
    not_supported(
        span, "assigning to something that a cell does not own, such as a constant, an outer variable or $x",
        "copy it to a `my` variable; to hand a value out, store it in an array parameter");
  }
}

}  // namespace percuda::core
