// A loop is its test, if it has one, and then its body, its `continue` block or its step, and an `unstack`.

#include "runtime/perl/reader/reader.hpp"
#include "src/support/restore.hpp"

namespace percuda::perl::reader {
namespace {

struct LoopParts {
  const OP* condition = nullptr;
  bool negated = false;
  Ops body;  // With any step.
  const OP* unstack = nullptr;
};

LoopParts parts_of(const OP* op) {
  LoopParts parts;
  if (const OP* test = inside_nulls(op); is(test, OP_AND) || is(test, OP_OR)) {
    parts.condition = kids_of(test)[0];
    parts.negated = is(test, OP_OR);
    op = kids_of(test)[1];
  }
  op = inside_nulls(op);
  parts.body = is(op, OP_LINESEQ) ? sequence_in(op) : Ops{op};
  if (!parts.body.empty() && is(parts.body.back(), OP_UNSTACK)) {
    parts.unstack = parts.body.back();
    parts.body.pop_back();
  }
  return parts;
}

// With a step, the body is in a block of its own.
template <class Loop>
const OP* read_body(Reader& reader, const OP* enter, const LoopParts& parts, Loop& loop) {
  const bool has_step = cLOOPx(enter)->op_nextop != parts.unstack && parts.body.size() > 1;
  const bool is_enclosed = has_step || (parts.body.size() == 1 && is_block(parts.body[0]));
  loop.body = is_enclosed ? read_block(reader, parts.body[0]) : read_statements(reader, parts.body);
  if (!has_step) return nullptr;
  if (parts.body.size() == 2 && !is_block(parts.body[1])) return parts.body[1];
  loop.continuation = parts.body.size() == 2
                          ? read_block(reader, parts.body[1])
                          : read_statements(reader, {parts.body.begin() + 1, parts.body.end()});
  return nullptr;
}

ExprPtr read_loop_list(Reader& reader, const OP* enter) {
  const Ops items = flat_operands_of(kids_of(enter)[1]);
  const bool is_range = has_flag(enter, OPf_STACKED) && items.size() == 2;
  ExprPtr list = is_range ? node(ast::Binary{ast::BinaryOp::Range, read_expression(reader, items[0]),
                                             read_expression(reader, items[1])})
                 : has_flag(enter, OPf_STACKED) ? read_expression(reader, items[0])
                                                : one_or_list(read_items(reader, items));
  return has_private(enter, OPpITER_REVERSED) ? call_node("reverse", {list}) : list;
}

// Null for `$_`.
ExprPtr read_loop_variable(Reader& reader, const OP* enter) {
  if (enter->op_targ != 0) return pad_variable(reader, enter, enter->op_targ);
  const OP* named = inside_nulls(kids_of(enter).back());
  if (is(named, OP_RV2GV)) named = kids_of(named)[0];
  if (!is(named, OP_GV)) return refused(unsupported::reference_alias);
  const Restore topic(reader.has_outer_topic, false);
  ExprPtr variable = package_variable(reader, '$', reader.names.glob_of(named));
  return variable->as<ast::Variable>() && variable->as<ast::Variable>()->name == "$_" ? nullptr : variable;
}

StmtNode read_foreach(Reader& reader, const OP* enter, const LoopParts& parts, ExprPtr items) {
  if (!parts.condition || parts.condition->op_targ != 0)
    return ast::ExprStmt{refused(unsupported::several_loop_variables)};
#if PERL_VERSION_GE(5, 44, 0)
  if (has_private(parts.condition, OPpITER_REFALIAS))
    return ast::ExprStmt{refused(unsupported::reference_alias)};
#endif
  ast::Foreach loop{.list = items ? std::move(items) : read_loop_list(reader, enter)};
  loop.variable = read_loop_variable(reader, enter);
  if (loop.variable && loop.variable->as<ast::Unsupported>()) return ast::ExprStmt{loop.variable};
  const Restore topic(reader.has_outer_topic, reader.has_outer_topic && loop.variable);
  if (const OP* step = read_body(reader, enter, parts, loop)) loop.continuation = read_block(reader, step);
  loop.is_modifier = !loop.variable && parts.body.size() == 1 && !is_block(parts.body[0]) &&
                     loop.body.statements.size() == 1;
  return loop;
}

bool may_leave_early(const OP* op, bool is_in_inner_loop) {
  if (is(op, OP_LAST) && (!is_in_inner_loop || !has_flag(op, OPf_SPECIAL))) return true;
  return std::ranges::any_of(kids_of(op), [&](const OP* kid) {
    return may_leave_early(kid, is_in_inner_loop || is(op, OP_LEAVELOOP));
  });
}

}  // namespace

// A loop's value is that of its last test.
bool ends_in_false(const OP* leave) {
  const LoopParts parts = parts_of(kids_of(leave)[1]);
  if (!parts.unstack || !parts.condition || parts.negated || may_leave_early(kids_of(leave)[1], false))
    return false;
  const OP* const test = inside_nulls(parts.condition);
  return is(test, OP_ITER) || is(test, OP_NOT) || (test->op_type >= OP_LT && test->op_type <= OP_I_NE);
}

StmtNode read_loop(Reader& reader, const OP* leave, ExprPtr items) {
  const Ops kids = kids_of(leave);
  const OP* const enter = kids[0];
  const LoopParts parts = parts_of(kids[1]);
  if (!parts.unstack && cLOOPx(enter)->op_nextop == leave) return ast::BareBlock{read_block(reader, kids[1])};
  if (!parts.unstack) return ast::ExprStmt{refused(unsupported::block_with_continue)};
  if (is(enter, OP_ENTERITER)) return read_foreach(reader, enter, parts, std::move(items));
  ast::While loop{.condition = parts.condition ? read_expression(reader, parts.condition) : nullptr,
                  .negated = parts.negated};
  if (const OP* step = read_body(reader, enter, parts, loop)) loop.step = read_expression(reader, step);
  return loop;
}

bool is_modifier_loop(const OP* op) {
  return is_block(op) && has_flag(op, OPf_SPECIAL) && parts_of(kids_of(op).back()).unstack != nullptr;
}

ast::While read_modifier_loop(Reader& reader, const OP* op) {
  const LoopParts parts = parts_of(kids_of(op).back());
  return {.condition = parts.condition ? read_expression(reader, parts.condition) : nullptr,
          .negated = parts.negated,
          .body = read_statements(reader, parts.body),
          .is_modifier = true};
}

}  // namespace percuda::perl::reader
