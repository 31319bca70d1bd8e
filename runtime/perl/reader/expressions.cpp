// Which part reads an op, and the ops that only give structure.

#include "runtime/perl/reader/reader.hpp"
#include "src/support/restore.hpp"
#include "src/syntax/limits.hpp"

namespace percuda::perl::reader {
namespace {

bool depends_on_context(const ast::Expr& expr) {
  if (const auto* variable = expr.as<ast::Variable>()) return variable->name[0] != '$';
  if (const auto* binary = expr.as<ast::Binary>())
    return binary->op >= ast::BinaryOp::And || binary->op == ast::BinaryOp::Repeat;
  return !(expr.as<ast::NumberLiteral>() || expr.as<ast::StringLiteral>() || expr.as<ast::Element>() ||
           expr.as<ast::HashElement>() || expr.as<ast::Unary>() || expr.as<ast::LastIndex>() ||
           expr.as<ast::AnonymousArray>() || expr.as<ast::AnonymousHash>() || expr.as<ast::AnonymousSub>() ||
           expr.as<ast::SubReference>() || expr.as<ast::ScalarDeref>() || expr.as<ast::Chain>());
}

ExprPtr read_list(Reader& reader, const OP* op) {
  if (ExprPtr declaration = read_attributed(reader, op)) return declaration;
  const bool is_comma = context_of(op) == OPf_WANT_SCALAR || context_of(op) == OPf_WANT_VOID;
  Exprs items;
  for (const OP* operand : operands_of(op))
    items.push_back(is_comma ? read_expression(reader, operand) : read_item(reader, operand));
  return items.size() == 1 ? items[0] : as_targets(std::move(items));
}

ExprPtr read_null(Reader& reader, const OP* op) {
  if (was(op, OP_LIST) || was(op, OP_REVERSE)) return read_list(reader, op);
  const Ops operands = operands_of(op);
  if (operands.empty()) return node(ast::List{});
  if (operands.size() == 1) return read_expression(reader, operands[0]);
  if (is(operands[1], OP_TRANS) || is(operands[1], OP_TRANSR))
    return read_transliteration(operands[1], read_expression(reader, operands[0]));
  return refuse_op(operands.back());
}

ExprPtr read_ternary(Reader& reader, const OP* op) {
  const auto arm = [&](const OP* value) {
    if (!value) return node(ast::List{});
    const bool is_scalar = context_of(op) == OPf_WANT_SCALAR || context_of(op) == OPf_WANT_VOID;
    return is_scalar ? read_expression(reader, value) : read_item(reader, value);
  };
  const auto [if_true, if_false] = arms_of(op);
  return node(ast::Ternary{read_expression(reader, kids_of(op)[0]), arm(if_true), arm(if_false)});
}

ExprPtr read_jump(const OP* op, ast::LoopJump jump) {
  if (has_flag(op, OPf_STACKED)) return refused(unsupported::computed_label);
  return node(ast::LoopControl{jump, has_flag(op, OPf_SPECIAL) ? "" : cPVOPx(op)->op_pv});
}

ExprPtr read_return(Reader& reader, const OP* op) {
  reader.uses_frame = true;
  Exprs values = read_items(reader, flat_operands_of(op));
  return node(ast::Return{values.empty() ? nullptr : one_or_list(std::move(values))});
}

// An `elsif` has its own line in front of its condition.
ExprPtr read_sequence(Reader& reader, const OP* op) {
  const Ops operands = operands_of(op);
  return operands.size() == 1 ? read_expression(reader, operands[0]) : node(ast::Do{read_block(reader, op)});
}

ExprPtr read_structure(Reader& reader, const OP* op) {
  switch (op->op_type) {
    case OP_NULL: return read_null(reader, op);
    case OP_STUB: return node(ast::List{});
    case OP_LIST: return read_list(reader, op);
    case OP_LINESEQ: return read_sequence(reader, op);
    case OP_SCOPE:
    case OP_LEAVE: return node(ast::Do{read_block(reader, op)});
    case OP_LEAVETRY: return node(ast::Eval{read_statements(reader, sequence_in(op))});
    case OP_CONST: return read_constant(reader, reader.names.constant_of(op));
    case OP_COND_EXPR: return read_ternary(reader, op);
    case OP_ANONLIST: return node(ast::AnonymousArray{read_items(reader, flat_operands_of(op))});
    case OP_ANONHASH: return node(ast::AnonymousHash{read_items(reader, flat_operands_of(op))});
#if PERL_VERSION_GE(5, 38, 0)
    case OP_EMPTYAVHV:
      return has_private(op, OPpEMPTYAVHV_IS_HV) ? node(ast::AnonymousHash{}) : node(ast::AnonymousArray{});
#endif
    case OP_ANONCODE:
    case OP_REFGEN:
    case OP_SREFGEN: return read_reference_to(reader, op);
    case OP_ENTERSUB: return read_call(reader, op);
    case OP_RETURN: return read_return(reader, op);
    case OP_NEXT: return read_jump(op, ast::LoopJump::Next);
    case OP_LAST: return read_jump(op, ast::LoopJump::Last);
    case OP_REDO: return read_jump(op, ast::LoopJump::Redo);
    default: return nullptr;
  }
}

ExprPtr read_value(Reader& reader, const OP* op) {
  for (const auto part : {read_structure, read_access, read_assignment, read_operator, read_string_op,
                          read_pattern_op, read_function}) {
    if (ExprPtr value = part(reader, op)) return value;
  }
  return refuse_op(op);
}

}  // namespace

std::array<const OP*, 2> arms_of(const OP* choice) {
  const Ops kids = kids_of(choice);
  if (kids.size() == 3) return {kids[1], kids[2]};
  return has_flag(choice, OPf_SPECIAL) ? std::array<const OP*, 2>{kids[1], nullptr}
                                       : std::array<const OP*, 2>{nullptr, kids[1]};
}

ExprPtr read_expression(Reader& reader, const OP* op) {
  if (reader.depth >= syntax::height_limit) return refused(unsupported::deep_nesting);
  const Restore deeper(reader.depth, reader.depth + (is(op, OP_NULL) ? 0 : 1));
  ExprPtr value = read_value(reader, op);
  ExprPtr target = read_own_target(reader, op);
  if (!target) return value;
  const bool appends = is(op, OP_MULTICONCAT) && has_private(op, OPpMULTICONCAT_APPEND);
  return node(
      ast::Assignment{appends ? std::optional(ast::BinaryOp::Concatenate) : std::nullopt, target, value});
}

ExprPtr read_item(Reader& reader, const OP* op) {
  ExprPtr item = read_expression(reader, op);
  const OP* const own = inside_nulls(op);
  const bool may_give_list = (PL_opargs[own->op_type] & OA_RETSCALAR) == 0 && !is(own, OP_NULL) &&
                             !is(own, OP_MULTIDEREF) && !is(own, OP_MULTICONCAT) && !is(own, OP_CONST);
  const bool is_forced = context_of(own) == OPf_WANT_SCALAR && may_give_list && depends_on_context(*item);
  return is_forced ? call_node("scalar", {item}) : item;
}

Exprs read_items(Reader& reader, std::span<const OP* const> ops) {
  Exprs items;
  for (const OP* op : ops) items.push_back(read_item(reader, op));
  return items;
}

}  // namespace percuda::perl::reader
