// Perl's own functions.

#include "runtime/perl/reader/reader.hpp"
#include "src/support/restore.hpp"

namespace percuda::perl::reader {
namespace {

constexpr std::size_t no_list = SIZE_MAX;

struct FunctionRow {
  unsigned type;
  std::string_view name;
  std::size_t list_from = no_list;  // The arguments before this one have a context of their own.
};

constexpr auto function_rows = std::to_array<FunctionRow>({
    {OP_ABS, "abs"},
    {OP_INT, "int"},
    {OP_SQRT, "sqrt"},
    {OP_SIN, "sin"},
    {OP_COS, "cos"},
    {OP_ATAN2, "atan2"},
    {OP_EXP, "exp"},
    {OP_LOG, "log"},
    {OP_RAND, "rand"},
    {OP_SRAND, "srand"},
    {OP_HEX, "hex"},
    {OP_OCT, "oct"},
    {OP_CEIL, "builtin::ceil"},
    {OP_FLOOR, "builtin::floor"},
    {OP_BLESSED, "builtin::blessed"},
    {OP_REFADDR, "builtin::refaddr"},
    {OP_REFTYPE, "builtin::reftype"},
    {OP_IS_BOOL, "builtin::is_bool"},
    {OP_DEFINED, "defined"},
    {OP_UNDEF, "undef"},
    {OP_SCALAR, "scalar"},
    {OP_REF, "ref"},
    {OP_BLESS, "bless"},
    {OP_WANTARRAY, "wantarray"},
    {OP_RUNCV, "__SUB__"},
    {OP_EXISTS, "exists"},
    {OP_DELETE, "delete"},
    {OP_LENGTH, "length"},
    {OP_SUBSTR, "substr"},
    {OP_INDEX, "index"},
    {OP_RINDEX, "rindex"},
    {OP_ORD, "ord"},
    {OP_CHR, "chr"},
    {OP_LC, "lc"},
    {OP_UC, "uc"},
    {OP_LCFIRST, "lcfirst"},
    {OP_UCFIRST, "ucfirst"},
    {OP_FC, "fc"},
    {OP_QUOTEMETA, "quotemeta"},
    {OP_VEC, "vec"},
    {OP_SCHOMP, "chomp"},
    {OP_SCHOP, "chop"},
    {OP_UNPACK, "unpack"},
    {OP_PACK, "pack", 1},
    {OP_SPRINTF, "sprintf", 1},
    {OP_JOIN, "join", 1},
    {OP_SPLIT, "split"},
    {OP_PUSH, "push", 1},
    {OP_UNSHIFT, "unshift", 1},
    {OP_POP, "pop"},
    {OP_SHIFT, "shift"},
    {OP_SPLICE, "splice", 3},
    {OP_KEYS, "keys"},
    {OP_AKEYS, "keys"},
    {OP_VALUES, "values"},
    {OP_AVALUES, "values"},
    {OP_EACH, "each"},
    {OP_AEACH, "each"},
    {OP_REVERSE, "reverse", 0},
    {OP_SORT, "sort", 0},
    {OP_MAPWHILE, "map", 0},
    {OP_GREPWHILE, "grep", 0},
    {OP_DIE, "die", 0},
    {OP_WARN, "warn", 0},
    {OP_PRINT, "print", 0},
    {OP_SAY, "say", 0},
    {OP_PRTF, "printf", 0},
});

ExprPtr read_plain_function(Reader& reader, const OP* op, const FunctionRow& row) {
  Exprs arguments;
  for (const OP* operand : row.list_from == no_list ? operands_of(op) : flat_operands_of(op))
    arguments.push_back(arguments.size() < row.list_from ? read_expression(reader, operand)
                                                         : read_item(reader, operand));
  // An assignment to `substr` whose value is unused has its right side first.
  if (is(op, OP_SUBSTR) && has_private(op, OPpSUBSTR_REPL_FIRST))
    return assignment_node(call_node("substr", {arguments.begin() + 1, arguments.end()}), arguments[0]);
  reader.reading.warns |= is(op, OP_WARN);
  reader.reading.seeds_afresh |= is(op, OP_SRAND) && arguments.empty();
  reader.uses_frame |=
      is(op, OP_WANTARRAY) || is(op, OP_RUNCV) || ((is(op, OP_SHIFT) || is(op, OP_POP)) && arguments.empty());
  return call_node(std::string(row.name), std::move(arguments));
}

// Its comparison with -1 may be only a flag.
ExprPtr read_search(Reader& reader, const OP* op, const FunctionRow& row) {
  ExprPtr place = read_plain_function(reader, op, row);
  if (!has_private(op, OPpTRUEBOOL)) return place;
  const auto test = has_private(op, OPpINDEX_BOOLNEG) ? ast::BinaryOp::Equal : ast::BinaryOp::NotEqual;
  return node(ast::Binary{test, place, integer_node(-1)});
}

ExprPtr read_exists_or_delete(Reader& reader, const OP* op, const FunctionRow& row) {
  if (is(op, OP_EXISTS) && has_private(op, OPpEXISTS_SUB)) return refused(unsupported::sub_as_operand);
  ExprPtr part = read_subscript(reader, operands_of(op).back());
  return call_node(std::string(row.name), {is(op, OP_DELETE) ? localised_if_marked(op, part) : part});
}

std::optional<std::string> standard_handle(const Reader& reader, const OP* op) {
  while (!is(op, OP_GV)) {
    const Ops operands = operands_of(op);
    const bool only_names_it = is(op, OP_NULL) || is(op, OP_RV2GV) || is(op, OP_SREFGEN) || is_block(op);
    if (!only_names_it || operands.empty() || (operands.size() > 1 && !is(operands[0], OP_ENTER)))
      return std::nullopt;
    op = operands.back();
  }
  const FullName full = name_of(reinterpret_cast<GV*>(reader.names.glob_of(op)));
  const bool is_standard = full.package == "main" && (full.name == "STDOUT" || full.name == "STDERR");
  return is_standard ? std::optional(full.name) : std::nullopt;
}

ExprPtr read_print(Reader& reader, const OP* op, const FunctionRow& row) {
  const Ops operands = flat_operands_of(op);
  const bool has_handle = has_flag(op, OPf_STACKED);
  const std::optional<std::string> handle = has_handle ? standard_handle(reader, operands[0]) : "";
  if (!handle) return refused(unsupported::handle);
  return node(ast::Call{.name = std::string(row.name),
                        .arguments = read_items(reader, std::span(operands).subspan(has_handle ? 1 : 0)),
                        .handle = *handle});
}

ExprPtr read_map_or_grep(Reader& reader, const OP* op, const FunctionRow& row) {
  const Ops operands = operands_of(kids_of(op)[0]);
  const OP* const code = kids_of(kids_of(op)[0])[1];
  ast::Call call{.name = std::string(row.name)};
  if (const Restore topic(reader.has_outer_topic, false); is_block(inside_nulls(code))) {
    call.block = read_block(reader, inside_nulls(code));
  } else {
    call.arguments.push_back(is(op, OP_MAPWHILE) ? read_item(reader, code) : read_expression(reader, code));
  }
  for (const OP* operand : operands) {
    if (operand != code) call.arguments.push_back(read_item(reader, operand));
  }
  return node(std::move(call));
}

// Perl replaces the commonest comparisons by flags.
std::optional<ast::Block> comparison_in_flags(const Reader& reader, const OP* sort) {
  if (!has_private(sort, OPpSORT_NUMERIC | OPpSORT_DESCEND)) return std::nullopt;
  const bool descends = has_private(sort, OPpSORT_DESCEND);
  const ast::Binary comparison{
      has_private(sort, OPpSORT_NUMERIC) ? ast::BinaryOp::Compare : ast::BinaryOp::TextCompare,
      node(ast::Variable{descends ? "$b" : "$a"}), node(ast::Variable{descends ? "$a" : "$b"})};
  return block_of(line_at(reader), ast::ExprStmt{node(comparison)});
}

ExprPtr read_sort(Reader& reader, const OP* op) {
  Ops operands = flat_operands_of(op);
  ast::Call call{.name = "sort", .block = comparison_in_flags(reader, op)};
  if (has_flag(op, OPf_STACKED)) {
    const OP* const code = kids_of(op)[1];
    std::erase(operands, code);
    call.block = has_flag(op, OPf_SPECIAL)
                     ? read_block(reader, inside_nulls(code))
                     : block_of(line_at(reader), ast::ExprStmt{read_comparator(reader, code)});
  }
  call.arguments = read_items(reader, operands);
  ExprPtr sorted = node(std::move(call));
  return has_private(op, OPpSORT_REVERSE) ? call_node("reverse", {sorted}) : sorted;
}

// `@v = sort @v` and `@v = reverse @v` have no assignment.
ExprPtr in_place_if_marked(Reader& reader, const OP* op, unsigned flag, ExprPtr result) {
  if (!has_private(op, flag)) return result;
  return assignment_node(read_expression(reader, operands_of(op).back()), std::move(result));
}

// Where `keys` is only a flag on its hash, perl may yet have kept the op.
ExprPtr read_keys(Reader& reader, const OP* op) {
  ExprPtr operand = read_expression(reader, operands_of(op).back());
  return operand->as<ast::Call>() ? operand : call_node("keys", {operand});
}

bool counts_characters(const OP* op) {
  return is(op, OP_LENGTH) || is(op, OP_SUBSTR) || is(op, OP_INDEX) || is(op, OP_RINDEX) || is(op, OP_ORD) ||
         is(op, OP_CHR);
}

}  // namespace

bool is_function_name(std::string_view name) {
  return std::ranges::count(function_rows, name, &FunctionRow::name) > 0;
}

ExprPtr read_function(Reader& reader, const OP* op) {
#if PERL_VERSION_GE(5, 42, 0)
  if (const Ops operands = is(op, OP_SUBSTR_LEFT) ? operands_of(op) : Ops{}; operands.size() == 2) {
    return call_node("substr", {read_expression(reader, operands[0]), integer_node(0),
                                read_expression(reader, operands[1]), text_node("")});
  }
#endif
  const auto* const row = std::ranges::find(function_rows, unsigned{op->op_type}, &FunctionRow::type);
  if (row == function_rows.end()) return nullptr;
  if (counts_characters(op) && reader.statement && (CopHINTS_get(reader.statement) & HINT_BYTES) != 0)
    return refused(unsupported::use_bytes);
  switch (op->op_type) {
    case OP_INDEX:
    case OP_RINDEX: return read_search(reader, op, *row);
    case OP_KEYS: return read_keys(reader, op);
    case OP_EXISTS:
    case OP_DELETE: return read_exists_or_delete(reader, op, *row);
    case OP_PRINT:
    case OP_SAY:
    case OP_PRTF: return read_print(reader, op, *row);
    case OP_MAPWHILE:
    case OP_GREPWHILE: return read_map_or_grep(reader, op, *row);
    case OP_SORT: return in_place_if_marked(reader, op, OPpSORT_INPLACE, read_sort(reader, op));
    case OP_REVERSE:
      return in_place_if_marked(reader, op, OPpREVERSE_INPLACE, read_plain_function(reader, op, *row));
    default: return read_plain_function(reader, op, *row);
  }
}

}  // namespace percuda::perl::reader
