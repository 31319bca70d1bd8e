// Lowering expressions in scalar and in void context.

#include <algorithm>
#include <array>

#include "src/core/records.hpp"
#include "src/lower/lowerer.hpp"
#include "src/support/overloaded.hpp"
#include "src/syntax/spellings.hpp"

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

}  // namespace

Pieces Lowerer::evaluate(const ast::Expr& expr, Context context) {
  if (context == Context::Scalar) return as_pieces({scalar(expr)});
  Pieces pieces;
  if (context == Context::Void) {
    effect(expr);
  } else {
    add_pieces(expr, pieces, context);
  }
  return pieces;
}

ExprPtr Lowerer::last_of(const Pieces& pieces, Span span) {
  if (const std::optional<Values> values = counted(pieces)) {
    return values->empty() ? make_undef(span) : values->back();
  }
  return element_at(copies_of(pieces, span), -1);
}

ExprPtr Lowerer::scalar(const ast::Expr& expr) {
  const Restore level = one_level_deeper(expr.span);
  const Span span = at(expr.span);
  const auto last_of = [&](const Pieces& pieces) { return this->last_of(pieces, span); };
  return match(
      expr.node, [&](const ast::NumberLiteral& literal) { return make(span, Constant{literal.value}); },
      [&](const ast::StringLiteral& quoted) { return string(quoted, span); },
      [&](const ast::Variable& named) {
        return is_array(expr) || is_hash(expr) ? length(expr) : variable(named.name, span);
      },
      [&](const ast::Declaration& declared) {
        const Pieces made = declaration(declared, span, {});
        return made.empty() || made.back().kind != Piece::Kind::Value ? make_integer(span, 0)
                                                                      : made.back().parts[0];
      },
      [&](const ast::List& comma) {
        if (comma.items.empty()) return make_undef(span);
        std::for_each(comma.items.begin(), comma.items.end() - 1,
                      [&](const ast::ExprPtr& item) { effect(*item); });
        return scalar(*comma.items.back());
      },
      [&](const ast::ArrayDeref&) { return length(expr); },
      [&](const ast::HashDeref&) { return length(expr); },
      [&](const ast::Element& element) {
        if (created_.contains(&expr) && is_argument_array(*element.array)) argument_array(span);
        return created_if_marked(expr, part(*element.array, *element.index, Form::Element, span));
      },
      [&](const ast::HashElement& entry) {
        return created_if_marked(expr, part(*entry.hash, *entry.key, Form::Entry, span));
      },
      [&](const ast::LastIndex& last) {
        return make(span, Apply{Operator::Subtract},
                    {length(*last.array, IfUndef::Make), make_integer(span, 1)});
      },
      [&](const ast::Slice& sliced) { return last_of(created_if_marked(expr, slice(sliced, span))); },
      [&](const ast::HashSlice&) { return last_of(hash_slice(expr, span)); },
      [&](const ast::AnonymousArray& made) { return new_array(made.items, span); },
      [&](const ast::AnonymousHash& made) { return new_hash(pieces_of(made.items), span); },
      [&](const ast::AnonymousSub& made) {
        return as_value(closure_over_here(made.sub.get(), nullptr, span));
      },
      [&](const ast::SubReference& named) { return as_value(sub_reference(named.name, span)); },
      [&](const ast::ScalarDeref& deref) { return referent(deref, span); },
      [&](const ast::Eval& tried) { return last_of(eval_block(tried.block, Context::Scalar, span)); },
      [&](const ast::CodeCall& called) { return last_of(code_call(called, span, Context::Scalar)); },
      [&](const ast::CountCharacters& count) {
        return make(span, TextOp::Count,
                    {count.target ? scalar(*count.target) : variable("$_", span),
                     builder_.literal(span, count.members)});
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
      [&](const ast::Do& nested) { return last_of(do_block(nested.block, Context::Scalar)); },
      [&](const ast::Return& leaving) {
        if (!frame().callee) fail(Code::Syntax, span, "Can't return outside a subroutine");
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
  const Restore level = one_level_deeper(expr.span);
  const Span span = at(expr.span);
  const auto* step = expr.as<ast::Unary>();
  const auto* guard = expr.as<ast::Binary>();
  if (step && ast::is_increment(step->op)) {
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
  } else if (const auto* tried = expr.as<ast::Eval>()) {
    eval_block(tried->block, Context::Void, span);
  } else if (const auto* called = expr.as<ast::Call>()) {
    discard(call(*called, span, Context::Void));
  } else if (const auto* through = expr.as<ast::CodeCall>()) {
    discard(code_call(*through, span, Context::Void));
  } else {
    discard(as_pieces({scalar(expr)}));
  }
}

// An unused value is still computed, because it may fail.
void Lowerer::discard(const Pieces& pieces) {
  for (const Piece& piece : pieces) {
    for (const ExprPtr& value : piece.parts) {
      if (!value->as<Read>()) builder_.copy(value);
    }
  }
}

ExprPtr Lowerer::apply(Span span, Operator op, Values operands) {
  return dying_of_operands(span, Apply{op, frame().surroundings.use_integer && op != Operator::Power},
                           std::move(operands));
}

ExprPtr Lowerer::reference_to_scalar(const ast::Expr& operand, Span span) {
  if (!is_plain())
    not_supported(span, "a reference to a scalar, in a grid kernel",
                  "pass the value, and return the new one");
  const Pieces items = evaluate(operand, Context::List);
  if (items.size() != 1 || items[0].kind != Piece::Kind::Value)
    not_supported(span, "references to the items of a list", "take one at a time");
  const ExprPtr& scalar = items[0].parts[0];
  if (scalar->as<Read>() && builder_.is_writable(scalar->as<Read>()->variable))
    return builder_.cell_of(scalar);
  if (scalar->is(Form::Entry) && same(*scalar->operands[1], *builder_.key(span, cell_key)))
    return scalar->operands[0];
  if (builder_.ask_for_aliases()) return scalar;
  const ExprPtr settled = builder_.settle(scalar);
  if (settled->is_part()) builder_.copy(make(span, Form::Create, {settled}));
  return builder_.cell_for(settled);
}

ExprPtr Lowerer::referent(const ast::ScalarDeref& deref, Span span) {
  if (!is_plain())
    not_supported(span, "a reference to a scalar, in a grid kernel", "use the value itself, or an array");
  const ExprPtr reference = builder_.copy(scalar(*deref.reference));
  builder_.branch(builder_.is_record(reference, cell_key), {},
                  {{span, Die{{"Not a SCALAR reference"}, {}, Code::Type}}});
  return make(span, Form::Entry, {reference, builder_.key(span, cell_key)});
}

ExprPtr Lowerer::unary(const ast::Unary& unary, Span span) {
  switch (unary.op) {
    case ast::UnaryOp::Negate: return apply(span, Operator::Negate, {scalar(*unary.operand)});
    case ast::UnaryOp::Complement: return apply(span, Operator::Complement, {scalar(*unary.operand)});
    case ast::UnaryOp::Not: return make(span, Apply{Operator::Not}, {scalar(*unary.operand)});
    case ast::UnaryOp::Reference:
      if (is_array(*unary.operand) || is_hash(*unary.operand))
        return container(*unary.operand, IfUndef::Make);
      return reference_to_scalar(*unary.operand, span);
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
    default: return string_operator(op, span, std::move(operands));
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
  const ExprPtr decider = builder_.stand_in(left);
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

}  // namespace percuda::core
