// Perl has a second op for many an operator, under `use integer` or the feature `bitwise`. The tree has one
// operator, and the pragma.

#include "runtime/perl/reader/reader.hpp"

namespace percuda::perl::reader {
namespace {

using ast::BinaryOp;
using ast::UnaryOp;

template <class Operator>
struct OperatorRow {
  Operator meaning;
  unsigned type;
  unsigned other_type = type;
};

constexpr auto binary_rows = std::to_array<OperatorRow<BinaryOp>>({
    {BinaryOp::Add, OP_ADD, OP_I_ADD},
    {BinaryOp::Subtract, OP_SUBTRACT, OP_I_SUBTRACT},
    {BinaryOp::Multiply, OP_MULTIPLY, OP_I_MULTIPLY},
    {BinaryOp::Divide, OP_DIVIDE, OP_I_DIVIDE},
    {BinaryOp::Modulo, OP_MODULO, OP_I_MODULO},
    {BinaryOp::Power, OP_POW},
    {BinaryOp::Repeat, OP_REPEAT},
    {BinaryOp::Concatenate, OP_CONCAT},
    {BinaryOp::ShiftLeft, OP_LEFT_SHIFT},
    {BinaryOp::ShiftRight, OP_RIGHT_SHIFT},
    {BinaryOp::BitAnd, OP_BIT_AND, OP_NBIT_AND},
    {BinaryOp::BitOr, OP_BIT_OR, OP_NBIT_OR},
    {BinaryOp::BitXor, OP_BIT_XOR, OP_NBIT_XOR},
    {BinaryOp::Less, OP_LT, OP_I_LT},
    {BinaryOp::LessEqual, OP_LE, OP_I_LE},
    {BinaryOp::Greater, OP_GT, OP_I_GT},
    {BinaryOp::GreaterEqual, OP_GE, OP_I_GE},
    {BinaryOp::Equal, OP_EQ, OP_I_EQ},
    {BinaryOp::NotEqual, OP_NE, OP_I_NE},
    {BinaryOp::Compare, OP_NCMP, OP_I_NCMP},
    {BinaryOp::TextLess, OP_SLT},
    {BinaryOp::TextLessEqual, OP_SLE},
    {BinaryOp::TextGreater, OP_SGT},
    {BinaryOp::TextGreaterEqual, OP_SGE},
    {BinaryOp::TextEqual, OP_SEQ},
    {BinaryOp::TextNotEqual, OP_SNE},
    {BinaryOp::TextCompare, OP_SCMP},
    {BinaryOp::And, OP_AND, OP_ANDASSIGN},
    {BinaryOp::Or, OP_OR, OP_ORASSIGN},
    {BinaryOp::DefinedOr, OP_DOR, OP_DORASSIGN},
    {BinaryOp::Xor, OP_XOR},
    {BinaryOp::Range, OP_RANGE},
});

constexpr auto unary_rows = std::to_array<OperatorRow<UnaryOp>>({
    {UnaryOp::Negate, OP_NEGATE, OP_I_NEGATE},
    {UnaryOp::Not, OP_NOT},
    {UnaryOp::Complement, OP_COMPLEMENT, OP_NCOMPLEMENT},
    {UnaryOp::PreIncrement, OP_PREINC, OP_I_PREINC},
    {UnaryOp::PreDecrement, OP_PREDEC, OP_I_PREDEC},
    {UnaryOp::PostIncrement, OP_POSTINC, OP_I_POSTINC},
    {UnaryOp::PostDecrement, OP_POSTDEC, OP_I_POSTDEC},
});

template <class Operator, std::size_t Size>
std::optional<Operator> meaning_in(const std::array<OperatorRow<Operator>, Size>& rows, const OP* op) {
  for (const OperatorRow<Operator>& row : rows) {
    if (is(op, row.type) || is(op, row.other_type)) return row.meaning;
  }
  return std::nullopt;
}

// The middle operand of `$p < $q < $r` is under the first comparison, and a null stands for it in the second.
ExprPtr read_chain(Reader& reader, const OP* op) {
  ast::Chain chain;
  for (bool is_last = false; !is_last;) {
    is_last = !is(op, OP_CMPCHAIN_AND);
    const OP* const comparison = is_last ? op : kids_of(op)[0];
    const std::optional<BinaryOp> meaning = meaning_in(binary_rows, comparison);
    if (!meaning) return refuse_op(comparison);
    chain.ops.push_back(*meaning);
    for (const OP* operand : operands_of(comparison))
      chain.operands.push_back(
          read_expression(reader, is(operand, OP_CMPCHAIN_DUP) ? kids_of(operand)[0] : operand));
    if (!is_last) op = inside_nulls(kids_of(op)[1]);
  }
  return chain.operands.size() == chain.ops.size() + 1 ? node(std::move(chain)) : refuse_op(op);
}

// Only parentheses on its left make `x` repeat a list.
ExprPtr read_repeated(Reader& reader, const OP* op, const OP* left) {
  if (has_private(op, OPpREPEAT_DOLIST)) return node(ast::List{read_items(reader, flat_operands_of(left))});
  ExprPtr text = read_expression(reader, left);
  return text->as<ast::List>() ? call_node("scalar", {text}) : text;
}

ExprPtr read_binary(Reader& reader, const OP* op, BinaryOp meaning) {
  const Ops kids = kids_of(op);
  if (kids.size() != 2) return refuse_op(op);
  ExprPtr left = is(op, OP_REPEAT) ? read_repeated(reader, op, kids[0]) : read_expression(reader, kids[0]);
  if (is(op, OP_ANDASSIGN) || is(op, OP_ORASSIGN) || is(op, OP_DORASSIGN))
    return node(ast::Assignment{meaning, left, read_expression(reader, kids_of(kids[1])[0])});
  const bool passes_context = (is(op, OP_AND) || is(op, OP_OR) || is(op, OP_DOR)) &&
                              context_of(op) != OPf_WANT_SCALAR && context_of(op) != OPf_WANT_VOID;
  ExprPtr right = passes_context ? read_item(reader, kids[1]) : read_expression(reader, kids[1]);
  const bool assigns = has_flag(op, OPf_STACKED) && !(is(op, OP_CONCAT) && has_private(op, OPpCONCAT_NESTED));
  if (!assigns) return node(ast::Binary{meaning, left, right});
  const auto* repeated = left->as<ast::List>();
  const bool is_whole_array = is(op, OP_REPEAT) && repeated && repeated->items.size() == 1;
  return node(ast::Assignment{meaning, is_whole_array ? repeated->items[0] : left, right});
}

// Null unless the tree has the operator as a call.
ExprPtr read_as_call(Reader& reader, const OP* op) {
  using Row = std::pair<unsigned, const char*>;
  constexpr std::array<Row, 5> rows{{{OP_ISA, "isa"},
                                     {OP_SBIT_AND, "&."},
                                     {OP_SBIT_OR, "|."},
                                     {OP_SBIT_XOR, "^."},
                                     {OP_SCOMPLEMENT, "~."}}};
  const auto* const row = std::ranges::find(rows, unsigned{op->op_type}, &Row::first);
  if (row == rows.end()) return nullptr;
  Exprs operands;
  for (const OP* operand : operands_of(op)) operands.push_back(read_expression(reader, operand));
  if (!has_flag(op, OPf_STACKED)) return call_node(row->second, operands);
  if (!operands[0]->as<ast::Variable>()) return refuse_op(op);
  return assignment_node(std::make_shared<ast::Expr>(*operands[0]), call_node(row->second, operands));
}

}  // namespace

ExprPtr read_operator(Reader& reader, const OP* op) {
  if (ExprPtr call = read_as_call(reader, op)) return call;
  if (is(op, OP_CMPCHAIN_AND)) return read_chain(reader, op);
  if (is(op, OP_FLIP) || is(op, OP_FLOP)) return read_expression(reader, kids_of(op)[0]);
  if (const auto meaning = meaning_in(unary_rows, op))
    return node(ast::Unary{*meaning, read_expression(reader, kids_of(op)[0])});
  const std::optional<BinaryOp> meaning = meaning_in(binary_rows, op);
  return meaning ? read_binary(reader, op, *meaning) : nullptr;
}

}  // namespace percuda::perl::reader
