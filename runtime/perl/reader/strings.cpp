// Joining, splitting and counting.

#include "runtime/perl/reader/reader.hpp"
#include "src/syntax/transliteration.hpp"

namespace percuda::perl::reader {
namespace {

using Parts = decltype(ast::StringLiteral::parts);

bool can_be_interpolated(const ast::Expr& expr) {
  const auto* variable = expr.as<ast::Variable>();
  return (variable && variable->name[0] == '$') || expr.as<ast::Element>() || expr.as<ast::HashElement>() ||
         expr.as<ast::ScalarDeref>() || expr.as<ast::LastIndex>() || expr.as<ast::StringLiteral>();
}

ExprPtr interpolation_of(const Exprs& values) {
  Parts parts;
  for (const ExprPtr& value : values) {
    if (const auto* inner = value->as<ast::StringLiteral>()) {
      parts.insert(parts.end(), inner->parts.begin(), inner->parts.end());
    } else {
      parts.emplace_back(value);
    }
  }
  return node(ast::StringLiteral{std::move(parts)});
}

ExprPtr concatenation_of(Exprs values, bool makes_text) {
  const bool fits_in_quotes =
      std::ranges::all_of(values, [](const ExprPtr& value) { return can_be_interpolated(*value); });
  if (makes_text && fits_in_quotes && !values.empty()) return interpolation_of(values);
  if (values.empty() || (makes_text && values.size() == 1)) values.push_back(text_node(""));
  ExprPtr whole = values[0];
  for (const ExprPtr& value : std::span(values).subspan(1))
    whole = node(ast::Binary{ast::BinaryOp::Concatenate, whole, value});
  return whole;
}

// One op for a run of `.`, a string in quotes or a simple `sprintf`, and for the assignment of it. It has one
// string of all the constant parts, and the length of the part around each operand, or -1.
ExprPtr read_multiconcat(Reader& reader, const OP* op) {
  const UNOP_AUX_item* const table = cUNOP_AUXx(op)->op_aux;
  const char* text = table[PERL_MULTICONCAT_IX_PLAIN_PV].pv;
  Ops operands = operands_of(op);
  const bool appends = has_private(op, OPpMULTICONCAT_APPEND);
  const OP* target = nullptr;
  if (has_flag(op, OPf_STACKED) && !has_private(op, OPpTARGET_MY)) {
    target = appends ? operands.front() : operands.back();
    std::erase(operands, target);
  }
  if (!text) return refused(unsupported::wide_text);
  if (std::ssize(operands) != table[PERL_MULTICONCAT_IX_NARGS].ssize) return refuse_op(op);

  Exprs values;
  for (std::size_t at = 0; at <= operands.size(); ++at) {
    if (const SSize_t length = table[PERL_MULTICONCAT_IX_LENGTHS + at].ssize; length >= 0) {
      values.push_back(text_node(std::string(text, length)));
      text += length;
    }
    if (at < operands.size()) values.push_back(read_expression(reader, operands[at]));
  }
  ExprPtr whole =
      concatenation_of(std::move(values), has_private(op, OPpMULTICONCAT_STRINGIFY | OPpMULTICONCAT_FAKE));
  if (!target) return whole;
  return node(ast::Assignment{appends ? std::optional(ast::BinaryOp::Concatenate) : std::nullopt,
                              read_expression(reader, target), whole});
}

// An array in quotes is a `join` with `$"`.
ExprPtr read_join(Reader& reader, const OP* op) {
  const Ops operands = flat_operands_of(op);
  Exprs arguments = read_items(reader, std::span(operands).subspan(1));
  ExprPtr separator = read_expression(reader, operands[0]);
  const auto* variable = separator->as<ast::Variable>();
  if (variable && variable->name == "$\"" && arguments.size() == 1)
    return node(ast::StringLiteral{{arguments[0]}});
  arguments.insert(arguments.begin(), separator);
  return call_node("join", std::move(arguments));
}

// The text that a pattern stands for, if it matches nothing else. A blank is for any run of them.
std::optional<std::string> separator_of(const OP* split) {
  dTHX;
  REGEXP* const pattern = PM_GETRE(cPMOPx(split));
  if (!pattern) return std::nullopt;
  const U32 flags = RX_EXTFLAGS(pattern);
  if ((flags & RXf_SKIPWHITE) != 0) return " ";
  if ((flags & RXf_NULL) != 0) return "";
  const std::string_view written(RX_PRECOMP(pattern), RX_PRELEN(pattern));
  const bool is_fixed = (flags & RXf_USE_INTUIT) != 0 && (flags & RXf_CHECK_ALL) != 0 &&
                        (flags & (RXf_IS_ANCHORED | RXf_INTUIT_TAIL)) == 0 && RX_NPARENS(pattern) == 0 &&
                        !RX_UTF8(pattern);
  SV* const fixed = is_fixed && is_ascii(written) ? CALLREG_INTUIT_STRING(pattern) : nullptr;
  if (!fixed || text_of(aTHX_ fixed) == " ") return std::nullopt;
  return std::string(text_of(aTHX_ fixed));
}

ExprPtr read_split_target(Reader& reader, const OP* op, const Ops& operands) {
  if (has_flag(op, OPf_STACKED)) return read_expression(reader, operands.back());
  const auto& target = cPMOPx(op)->op_pmreplrootu;
  if (has_private(op, OPpSPLIT_LEX)) return pad_variable(reader, op, target.op_pmtargetoff);
#ifdef USE_ITHREADS
  SV* const glob = reader.names.in_pad(target.op_pmtargetoff);
#else
  SV* const glob = as_sv(target.op_pmtargetgv);
#endif
  return localised_if_marked(op, package_variable(reader, '@', glob));
}

// It may also assign its result to an array.
ExprPtr read_split(Reader& reader, const OP* op) {
  const Ops operands = operands_of(op);
  const bool assigns = has_private(op, OPpSPLIT_ASSIGN);
  const bool is_constant = operands.size() == (assigns && has_flag(op, OPf_STACKED) ? 3 : 2);
  const std::optional<std::string> separator = is_constant ? separator_of(op) : std::nullopt;
  ExprPtr fields = separator ? nullptr : read_split_by_pattern(reader, op);
  if (separator) {
    Exprs arguments{text_node(*separator), read_expression(reader, operands[0]),
                    read_expression(reader, operands[1])};
    const auto* limit = arguments[2]->as<ast::NumberLiteral>();
    if (limit && !limit->value.is_true()) arguments.pop_back();
    fields = call_node("split", std::move(arguments));
  }
  if (!fields) fields = refused(unsupported::split_pattern);
  return assigns ? assignment_node(read_split_target(reader, op, operands), fields) : fields;
}

}  // namespace

ExprPtr read_transliteration(const OP* op, ExprPtr target) {
  constexpr short unmapped = -1;
  if (has_private(op, OPpTRANS_USE_SVOP)) return refused(unsupported::wide_text);
  const short* const replacements = &reinterpret_cast<const OPtrans_map*>(cPVOPx(op)->op_pv)->map[0];
  syntax::ByteMap map;
  for (int code = 0; code <= UINT8_MAX; ++code) {
    const short replacement = replacements[code];
    if (replacement != unmapped)
      map[code] = replacement >= 0 ? std::optional(static_cast<char>(replacement)) : std::nullopt;
  }
  return node(
      syntax::transliteration(std::move(target), map, has_private(op, OPpTRANS_SQUASH), is(op, OP_TRANSR)));
}

ExprPtr read_string_op(Reader& reader, const OP* op) {
  switch (op->op_type) {
    case OP_MULTICONCAT: return read_multiconcat(reader, op);
    case OP_STRINGIFY: return concatenation_of({read_expression(reader, operands_of(op).back())}, true);
    case OP_JOIN: return read_join(reader, op);
    case OP_SPLIT: return read_split(reader, op);
    case OP_TRANS:
    case OP_TRANSR:
      return read_transliteration(op, op->op_targ != 0 ? lexical_variable(reader, op->op_targ) : nullptr);
    default: return nullptr;
  }
}

}  // namespace percuda::perl::reader
