#include "src/lower/expressions.hpp"

#include <algorithm>
#include <array>

#include "src/core/records.hpp"
#include "src/lower/lowering.hpp"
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

ExpressionLowering::ExpressionLowering(Lowering& all)
    : kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      variables_(all.variables),
      refusals_(all.refusals),
      statements_(all.statements),
      results_(all.results),
      containers_(all.containers),
      assignments_(all.assignments),
      list_assignments_(all.list_assignments),
      lists_(all.lists),
      missing_(all.missing),
      piece_lists_(all.piece_lists),
      strings_(all.strings),
      new_strings_(all.new_strings),
      calls_(all.calls),
      subs_(all.subs),
      overloads_(all.overloads),
      closure_values_(all.closure_values),
      exceptions_(all.exceptions),
      arguments_(all.arguments) {}

Pieces ExpressionLowering::evaluate(const ast::Expr& expr, Context context) {
  if (context == Context::Scalar) return as_pieces({scalar(expr)});
  Pieces pieces;
  if (context == Context::Void) {
    effect(expr);
  } else {
    lists_.add_pieces(expr, pieces, context);
  }
  return pieces;
}

ExprPtr ExpressionLowering::last_of(const Pieces& pieces, Span span) {
  if (const std::optional<Values> values = piece_lists_.counted(pieces)) {
    return values->empty() ? make_undef(span) : values->back();
  }
  return element_at(containers_.copies_of(pieces, span), -1);
}

ExprPtr ExpressionLowering::scalar(const ast::Expr& expr) {
  const Restore level = refusals_.one_level_deeper(expr.span);
  const Span span = frames_.shown(expr.span);
  const auto last_of = [&](const Pieces& pieces) { return this->last_of(pieces, span); };
  return match(
      expr.node, [&](const ast::NumberLiteral& literal) { return make(span, Constant{literal.value}); },
      [&](const ast::StringLiteral& quoted) { return strings_.string(quoted, span); },
      [&](const ast::Variable& named) {
        return is_array(expr) || is_hash(expr) ? containers_.length(expr)
                                               : variables_.variable(named.name, span);
      },
      [&](const ast::Declaration& declared) {
        const Pieces made = list_assignments_.declaration(declared, span, {});
        return made.empty() || made.back().kind != Piece::Kind::Value ? make_integer(span, 0)
                                                                      : made.back().parts[0];
      },
      [&](const ast::List& comma) {
        if (comma.items.empty()) return make_undef(span);
        std::for_each(comma.items.begin(), comma.items.end() - 1,
                      [&](const ast::ExprPtr& item) { effect(*item); });
        return scalar(*comma.items.back());
      },
      [&](const ast::ArrayDeref&) { return containers_.length(expr); },
      [&](const ast::HashDeref&) { return containers_.length(expr); },
      [&](const ast::Element& element) {
        if (missing_.is_marked(expr) && is_argument_array(*element.array)) arguments_.argument_array(span);
        return missing_.created_if_marked(
            expr, containers_.part(*element.array, *element.index, Form::Element, span));
      },
      [&](const ast::HashElement& entry) {
        return missing_.created_if_marked(expr, containers_.part(*entry.hash, *entry.key, Form::Entry, span));
      },
      [&](const ast::LastIndex& last) {
        return make(span, Apply{Operator::Subtract},
                    {containers_.length(*last.array, IfUndef::Make), make_integer(span, 1)});
      },
      [&](const ast::Slice& sliced) {
        return last_of(missing_.created_if_marked(expr, lists_.slice(sliced, span, Context::Scalar)));
      },
      [&](const ast::HashSlice&) { return last_of(lists_.hash_slice(expr, span)); },
      [&](const ast::AnonymousArray& made) { return containers_.new_array(made.items, span); },
      [&](const ast::AnonymousHash& made) {
        return containers_.new_hash(lists_.pieces_of(made.items), span);
      },
      [&](const ast::AnonymousSub& made) {
        return closure_values_.as_value(subs_.closure_over_here(made.sub.get(), nullptr, span));
      },
      [&](const ast::SubReference& named) {
        return closure_values_.as_value(subs_.sub_reference(named.name, span));
      },
      [&](const ast::ScalarDeref& deref) { return referent(deref, span); },
      [&](const ast::Eval& tried) {
        return last_of(exceptions_.eval_block(tried.block, Context::Scalar, span));
      },
      [&](const ast::CodeCall& called) { return last_of(subs_.code_call(called, span, Context::Scalar)); },
      [&](const ast::CountCharacters& count) {
        return make(span, TextOp::Count,
                    {count.target ? scalar(*count.target) : variables_.variable("$_", span),
                     builder_.literal(span, count.members)});
      },
      [&](const ast::Transliterate& change) { return new_strings_.transliterated(change, span); },
      [&](const ast::Unary& operation) { return unary(operation, span); },
      [&](const ast::Binary& operation) {
        if (!short_circuit_form(operation.op)) {
          return binary(operation.op, span, scalars(std::array{operation.left, operation.right}));
        }
        return logical(operation.op, span, scalar(*operation.left), [&] { return scalar(*operation.right); });
      },
      [&](const ast::Chain& chained) { return chain(chained, 0, scalar(*chained.operands[0]), span); },
      [&](const ast::Ternary& choice) { return ternary(choice, span); },
      [&](const ast::Assignment& assigned) { return assignments_.assignment(assigned, span, true); },
      [&](const ast::Call& called) { return last_of(calls_.call(called, span, Context::Scalar)); },
      [&](const ast::Do& nested) { return last_of(results_.do_block(nested.block, Context::Scalar)); },
      [&](const ast::Return& leaving) {
        if (!frames_.top().callee) fail(Code::Syntax, span, "Can't return outside a subroutine");
        if (leaving.value) {
          results_.deliver(*leaving.value, &frames_.top().result);
        } else {
          results_.deliver({}, span, frames_.top().result);
        }
        builder_.emit(span, Leave{frames_.top().exit});
        return make_undef(span);
      },
      [&](const ast::LoopControl& control) {
        statements_.loop_control(control, span);
        return make_undef(span);
      },
      [&](const ast::Unsupported& other) -> ExprPtr {
        not_supported(span, other.construct, other.way_round);
      },
      [&](const auto&) -> ExprPtr {
        not_supported(span, "a hash or a code reference", "use arrays and named subs");
      });
}

Values ExpressionLowering::scalars(Expressions operands) {
  Values lowered;
  for (const ast::ExprPtr& operand : operands) {
    ExprPtr next;
    builder_.after(lowered, [&] { next = scalar(*operand); });
    lowered.push_back(std::move(next));
  }
  return lowered;
}

void ExpressionLowering::effect(const ast::Expr& expr) {
  const Restore level = refusals_.one_level_deeper(expr.span);
  const Span span = frames_.shown(expr.span);
  const auto* step = expr.as<ast::Unary>();
  const auto* guard = expr.as<ast::Binary>();
  if (step && ast::is_increment(step->op)) {
    assignments_.increment(*step, span, false);
  } else if (guard && short_circuit_form(guard->op)) {
    unless_decided(guard->op,
                   guard->op == BinaryOp::DefinedOr ? scalar(*guard->left) : condition(*guard->left),
                   [&] { effect(*guard->right); });
  } else if (const auto* assigned = expr.as<ast::Assignment>()) {
    assignments_.assignment(*assigned, span, false);
  } else if (const auto* choice = expr.as<ast::Ternary>()) {
    const ExprPtr is_so = condition(*choice->condition);
    Block then = frames_.if_reached([&] { effect(*choice->if_true); });
    builder_.branch(is_so, std::move(then), frames_.if_reached([&] { effect(*choice->if_false); }));
  } else if (const auto* comma = expr.as<ast::List>()) {
    for (const ast::ExprPtr& item : comma->items) effect(*item);
  } else if (const auto* nested = expr.as<ast::Do>()) {
    statements_.block(nested->block);
  } else if (const auto* tried = expr.as<ast::Eval>()) {
    exceptions_.eval_block(tried->block, Context::Void, span);
  } else if (const auto* called = expr.as<ast::Call>()) {
    discard(calls_.call(*called, span, Context::Void));
  } else if (const auto* through = expr.as<ast::CodeCall>()) {
    discard(subs_.code_call(*through, span, Context::Void));
  } else {
    discard(as_pieces({scalar(expr)}));
  }
}

// An unused value is still computed, because it may fail.
void ExpressionLowering::discard(const Pieces& pieces) {
  for (const Piece& piece : pieces) {
    for (const ExprPtr& value : piece.parts) {
      if (!value->as<Read>()) builder_.copy(value);
    }
  }
}

ExprPtr ExpressionLowering::apply(Span span, Operator op, Values operands) {
  using enum Operator;
  const Surroundings& around = frames_.top().surroundings;
  const bool is_on_bits = op == BitAnd || op == BitOr || op == BitXor || op == Complement;
  const Apply applied{.op = op,
                      .use_integer = around.use_integer && op != Power,
                      .works_on_text = op == Negate || is_on_bits,
                      .has_string_form = is_on_bits && around.string_bits && kernel_.is_plain() &&
                                         std::ranges::all_of(operands, may_be_string)};
  return exceptions_.dying_of_operands(span, applied, std::move(operands));
}

ExprPtr ExpressionLowering::reference_to_scalar(const ast::Expr& operand, Span span) {
  if (!kernel_.is_plain())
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

ExprPtr ExpressionLowering::referent(const ast::ScalarDeref& deref, Span span) {
  if (!kernel_.is_plain())
    not_supported(span, "a reference to a scalar, in a grid kernel", "use the value itself, or an array");
  const ExprPtr reference = builder_.copy(scalar(*deref.reference));
  builder_.branch(builder_.is_record(reference, cell_key), {},
                  {{span, Die{{"Not a SCALAR reference"}, {}, Code::Type}}});
  return make(span, Form::Entry, {reference, builder_.key(span, cell_key)});
}

ExprPtr ExpressionLowering::unary(const ast::Unary& unary, Span span) {
  const auto overloadable = [&](const char* name, Operator op) {
    return overloads_.unary(name, {scalar(*unary.operand)}, span,
                            [&](Values given) { return apply(span, op, std::move(given)); });
  };
  switch (unary.op) {
    case ast::UnaryOp::Negate: return overloadable("neg", Operator::Negate);
    case ast::UnaryOp::Complement: return overloadable("~", Operator::Complement);
    case ast::UnaryOp::Not: return make(span, Apply{Operator::Not}, {condition(*unary.operand)});
    case ast::UnaryOp::Reference:
      if (is_argument_array(*unary.operand)) return arguments_.reference_to_arguments(span);
      if (is_array(*unary.operand) || is_hash(*unary.operand))
        return containers_.container(*unary.operand, IfUndef::Make);
      return reference_to_scalar(*unary.operand, span);
    default: return assignments_.increment(unary, span, true);
  }
}

ExprPtr ExpressionLowering::binary(BinaryOp op, Span span, Values operands, bool assigns) {
  return overloads_.binary(op, std::move(operands), assigns, span,
                           [&](Values given) { return plain_binary(op, span, std::move(given)); });
}

ExprPtr ExpressionLowering::plain_binary(BinaryOp op, Span span, Values operands) {
  for (const auto& [written, meant] : numeric_operators) {
    if (written == op) return apply(span, meant, std::move(operands));
  }
  switch (op) {
    case BinaryOp::Xor:
      for (ExprPtr& operand : operands) operand = make(span, Apply{Operator::Not}, {operand});
      return make(span, Apply{Operator::NotEqual}, std::move(operands));
    case BinaryOp::Range: not_supported(span, "the flip-flop operator", "keep its state in a variable");
    default: return strings_.string_operator(op, span, std::move(operands));
  }
}

// Runs what `build` emits unless `left` alone decides the operator.
void ExpressionLowering::unless_decided(BinaryOp op, const ExprPtr& left,
                                        const std::function<void()>& build) {
  Block then = frames_.if_reached(build);
  Block otherwise;
  if (op != BinaryOp::And) std::swap(then, otherwise);
  builder_.branch(op == BinaryOp::DefinedOr ? make(left->span, Apply{Operator::Defined}, {left}) : left,
                  std::move(then), std::move(otherwise));
}

ExprPtr ExpressionLowering::logical(BinaryOp op, Span span, const ExprPtr& left,
                                    const std::function<ExprPtr()>& lower_right) {
  ExprPtr right;
  Block effects = frames_.if_reached([&] { right = lower_right(); });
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

ExprPtr ExpressionLowering::chain(const ast::Chain& chain, std::size_t link, const ExprPtr& left, Span span) {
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

ExprPtr ExpressionLowering::condition(const ast::Expr& expr) {
  if (!overloads_.may_decide_truth()) return scalar(expr);
  const auto* both = expr.as<ast::Binary>();
  if (!both || (both->op != BinaryOp::And && both->op != BinaryOp::Or))
    return overloads_.as_truth(scalar(expr));
  return logical(both->op, frames_.shown(expr.span), condition(*both->left),
                 [&] { return condition(*both->right); });
}

ExprPtr ExpressionLowering::ternary(const ast::Ternary& ternary, Span span) {
  Values parts{condition(*ternary.condition), nullptr, nullptr};
  Block then = frames_.if_reached([&] { parts[1] = scalar(*ternary.if_true); });
  Block otherwise = frames_.if_reached([&] { parts[2] = scalar(*ternary.if_false); });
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
