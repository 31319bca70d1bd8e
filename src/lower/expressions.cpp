// Lowering expressions in scalar and in void context.

#include <algorithm>
#include <array>

#include "src/lower/lowerer.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::core {
namespace {

using ast::BinaryOp;

constexpr std::array<std::pair<BinaryOp, Operator>, 18> numeric_operators{{
    {BinaryOp::Add, Operator::Add},
    {BinaryOp::Subtract, Operator::Subtract},
    {BinaryOp::Multiply, Operator::Multiply},
    {BinaryOp::Divide, Operator::Divide},
    {BinaryOp::Modulo, Operator::Modulo},
    {BinaryOp::Power, Operator::Power},
    {BinaryOp::ShiftLeft, Operator::ShiftLeft},
    {BinaryOp::ShiftRight, Operator::ShiftRight},
    {BinaryOp::BitAnd, Operator::BitAnd},
    {BinaryOp::BitOr, Operator::BitOr},
    {BinaryOp::BitXor, Operator::BitXor},
    {BinaryOp::Less, Operator::Less},
    {BinaryOp::LessEqual, Operator::LessEqual},
    {BinaryOp::Greater, Operator::Greater},
    {BinaryOp::GreaterEqual, Operator::GreaterEqual},
    {BinaryOp::Equal, Operator::Equal},
    {BinaryOp::NotEqual, Operator::NotEqual},
    {BinaryOp::Compare, Operator::Compare},
}};

bool is_increment(ast::UnaryOp op) {
  using enum ast::UnaryOp;
  return op == PreIncrement || op == PreDecrement || op == PostIncrement || op == PostDecrement;
}

}  // namespace

Values Lowerer::values(const ast::Expr& expr, Context context) {
  if (context == Context::Scalar) return {scalar(expr)};
  if (context == Context::Void) {
    effect(expr);
    return {};
  }
  Pieces pieces;
  add_pieces(expr, pieces, context);
  return expand(pieces);
}

ExprPtr Lowerer::scalar(const ast::Expr& expr) {
  const Span span = at(expr.span);
  const auto last_of = [&](const Values& list) { return list.empty() ? make_undef(span) : list.back(); };
  return match(
      expr.node, [&](const ast::NumberLiteral& literal) { return make(span, Constant{literal.value}); },
      [&](const ast::StringLiteral&) -> ExprPtr {
        not_supported(span, "a string as a value", "use a number");
      },
      [&](const ast::Variable& named) { return is_array(expr) ? length(expr) : variable(named.name, span); },
      [&](const ast::Declaration& declared) { return last_of(declaration(declared, span, {})); },
      [&](const ast::List& comma) {
        if (comma.items.empty()) return make_undef(span);
        std::for_each(comma.items.begin(), comma.items.end() - 1,
                      [&](const ast::ExprPtr& item) { effect(*item); });
        return scalar(*comma.items.back());
      },
      [&](const ast::ArrayDeref&) { return length(expr); },
      [&](const ast::Element& subscripted) { return element(subscripted, span); },
      [&](const ast::LastIndex& last) {
        return make(span, Apply{Operator::Subtract}, {length(*last.array), make_integer(span, 1)});
      },
      [&](const ast::Slice& sliced) { return last_of(slice(sliced, span)); },
      [&](const ast::AnonymousArray& made) { return new_array(made.items, span); },
      [&](const ast::AnonymousSub&) -> ExprPtr {
        not_supported(span, "an anonymous sub", "make it a named sub");
      },
      [&](const ast::Unary& operation) { return unary(operation, span); },
      [&](const ast::Binary& operation) {
        if (!short_circuit_form(operation.op)) {
          return binary(operation.op, span, scalars(std::array{operation.left, operation.right}));
        }
        return logical(operation.op, span, scalar(*operation.left), [&] { return scalar(*operation.right); });
      },
      [&](const ast::Chain& chained) { return chain(chained, 0, scalar(*chained.operands[0]), span); },
      [&](const ast::Ternary& choice) { return ternary(choice, span); },
      [&](const ast::Assignment& assigned) { return assignment(assigned, span, true); },
      [&](const ast::Call& called) { return last_of(call(called, span, Context::Scalar)); },
      [&](const ast::Do& nested) { return last_of(block_values(nested.block, Context::Scalar)); },
      [&](const ast::Return& leaving) {
        if (!frame().sub) fail(Code::Syntax, span, "Can't return outside a subroutine");
        if (leaving.value) {
          deliver(*leaving.value, &frame().result);
        } else {
          deliver({}, span, frame().result);
        }
        builder_.emit(span, Leave{frame().exit});
        return make_undef(span);
      },
      [&](const ast::LoopControl& control) {
        loop_control(control, span);
        return make_undef(span);
      },
      [&](const ast::Unsupported& other) -> ExprPtr {
        not_supported(span, other.construct, other.way_round);
      },
      [&](const auto&) -> ExprPtr {
        not_supported(span, "a hash, a code reference or `tr`", "use arrays and named subs");
      });
}

Values Lowerer::scalars(Expressions operands) {
  Values lowered;
  for (const ast::ExprPtr& operand : operands) {
    ExprPtr next;
    builder_.after(lowered, [&] { next = scalar(*operand); });
    lowered.push_back(std::move(next));
  }
  return lowered;
}

void Lowerer::effect(const ast::Expr& expr) {
  const Span span = at(expr.span);
  const auto* step = expr.as<ast::Unary>();
  const auto* guard = expr.as<ast::Binary>();
  if (step && is_increment(step->op)) {
    increment(*step, span, false);
  } else if (guard && short_circuit_form(guard->op)) {
    unless_decided(guard->op, scalar(*guard->left), [&] { effect(*guard->right); });
  } else if (const auto* assigned = expr.as<ast::Assignment>()) {
    assignment(*assigned, span, false);
  } else if (const auto* choice = expr.as<ast::Ternary>()) {
    const ExprPtr condition = scalar(*choice->condition);
    Block then = if_reached([&] { effect(*choice->if_true); });
    builder_.branch(condition, std::move(then), if_reached([&] { effect(*choice->if_false); }));
  } else if (const auto* comma = expr.as<ast::List>()) {
    for (const ast::ExprPtr& item : comma->items) effect(*item);
  } else if (const auto* nested = expr.as<ast::Do>()) {
    block(nested->block);
  } else if (const auto* called = expr.as<ast::Call>()) {
    discard(call(*called, span, Context::Void));
  } else {
    discard({scalar(expr)});
  }
}

// An unused value is still computed, because it may fail.
void Lowerer::discard(const Values& values) {
  for (const ExprPtr& value : values) {
    if (!value->as<Read>()) builder_.copy(value);
  }
}

ExprPtr Lowerer::apply(Span span, Operator op, Values operands) {
  return make(span, Apply{op, frame().surroundings.use_integer && op != Operator::Power},
              std::move(operands));
}

ExprPtr Lowerer::unary(const ast::Unary& unary, Span span) {
  switch (unary.op) {
    case ast::UnaryOp::Negate: return apply(span, Operator::Negate, {scalar(*unary.operand)});
    case ast::UnaryOp::Complement: return apply(span, Operator::Complement, {scalar(*unary.operand)});
    case ast::UnaryOp::Not: return make(span, Apply{Operator::Not}, {scalar(*unary.operand)});
    case ast::UnaryOp::Reference:
      if (is_array(*unary.operand)) return array(*unary.operand);
      not_supported(span, "a reference to anything but an array", "pass the value, and return the new one");
    default: return increment(unary, span, true);
  }
}

ExprPtr Lowerer::binary(BinaryOp op, Span span, Values operands) {
  for (const auto& [written, meant] : numeric_operators) {
    if (written == op) return apply(span, meant, std::move(operands));
  }
  switch (op) {
    case BinaryOp::Xor:
      for (ExprPtr& operand : operands) operand = make(span, Apply{Operator::Not}, {operand});
      return make(span, Apply{Operator::NotEqual}, std::move(operands));
    case BinaryOp::Range: not_supported(span, "the flip-flop operator", "keep its state in a variable");
    case BinaryOp::Repeat: not_supported(span, "repeating a string", "to repeat a list, write `(0) x 5`");
    case BinaryOp::Concatenate: not_supported(span, "building a string", "compute with numbers");
    default: not_supported(span, "comparing strings", "compare numbers with `==`, `<` and their like");
  }
}

// Runs what `build` emits unless `left` alone decides the operator.
void Lowerer::unless_decided(BinaryOp op, const ExprPtr& left, const std::function<void()>& build) {
  Block then = if_reached(build);
  Block otherwise;
  if (op != BinaryOp::And) std::swap(then, otherwise);
  builder_.branch(op == BinaryOp::DefinedOr ? make(left->span, Apply{Operator::Defined}, {left}) : left,
                  std::move(then), std::move(otherwise));
}

ExprPtr Lowerer::logical(BinaryOp op, Span span, const ExprPtr& left,
                         const std::function<ExprPtr()>& lower_right) {
  ExprPtr right;
  Block effects = if_reached([&] { right = lower_right(); });
  const Form form = short_circuit_form(op).value();
  if (effects.empty()) return make(span, form, {left, right});

  // The right side may change what the left one read.
  const ExprPtr decider = builder_.copy(left);
  unless_decided(op, decider, [&] {
    builder_.splice(std::move(effects));
    right = builder_.settle(right);
  });
  return make(span, form, {decider, right});
}

ExprPtr Lowerer::chain(const ast::Chain& chain, std::size_t link, const ExprPtr& left, Span span) {
  Values operands{left};
  ExprPtr right;
  const bool is_last = link + 1 == chain.ops.size();
  builder_.after(operands, [&] {
    right = scalar(*chain.operands[link + 1]);
    if (!is_last) right = builder_.share(right);
  });
  operands.push_back(right);
  ExprPtr holds = binary(chain.ops[link], span, std::move(operands));
  if (is_last) return holds;
  return logical(BinaryOp::And, span, holds, [&] { return this->chain(chain, link + 1, right, span); });
}

ExprPtr Lowerer::ternary(const ast::Ternary& ternary, Span span) {
  Values parts{scalar(*ternary.condition), nullptr, nullptr};
  Block then = if_reached([&] { parts[1] = scalar(*ternary.if_true); });
  Block otherwise = if_reached([&] { parts[2] = scalar(*ternary.if_false); });
  if (!then.empty() || !otherwise.empty()) {
    const auto arm = [&](Block& effects, ExprPtr& value) {
      return builder_.capture([&] {
        builder_.splice(std::move(effects));
        value = builder_.settle(value);
      });
    };
    parts[0] = builder_.copy(parts[0]);
    then = arm(then, parts[1]);
    builder_.branch(parts[0], std::move(then), arm(otherwise, parts[2]));
  }
  return make(span, Form::Choice, std::move(parts));
}

// A reference to the array that `@v` or `@$r` names.
ExprPtr Lowerer::array(const ast::Expr& expr) {
  if (is_argument_array(expr)) not_supported(at(expr.span), "this use of @_", "give the arguments names");
  if (const auto* dereference = expr.as<ast::ArrayDeref>()) return scalar(*dereference->reference);
  if (const auto* named = expr.as<ast::Variable>()) return variable(named->name, at(expr.span));
  return scalar(expr);
}

ExprPtr Lowerer::length(const ast::Expr& expr) {
  const Span span = at(expr.span);
  if (is_argument_array(expr)) return make_integer(span, frame().arguments.size());
  return make(span, Form::Length, {array(expr)});
}

ExprPtr Lowerer::element(const ast::Element& element, Span span) {
  if (is_argument_array(*element.array)) {
    const std::optional<Number> index = builder_.known_number(scalar(*element.index));
    if (!index) not_supported(span, "an element of @_ at a computed index", "pass a reference to an array");
    const std::deque<ExprPtr>& arguments = frame().arguments;
    const auto count = static_cast<double>(arguments.size());
    const double position = index->as_double() + (index->as_double() < 0 ? count : 0);
    return position >= 0 && position < count ? arguments[static_cast<std::size_t>(position)]
                                             : make_undef(span);
  }
  Values operands{array(*element.array)};
  ExprPtr index;
  builder_.after(operands, [&] { index = scalar(*element.index); });
  return make(span, Form::Element, {operands[0], index});
}

}  // namespace percuda::core
