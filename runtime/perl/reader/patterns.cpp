// Regular expressions, as the calls in syntax/pattern_calls.hpp.

#include "runtime/perl/reader/reader.hpp"
#include "src/syntax/pattern_calls.hpp"

namespace percuda::perl::reader {
namespace {

namespace calls = ast::pattern_calls;

// As they are written. Nothing if one of them needs more than the string and the pattern.
std::optional<std::string> flags_of(const OP* op) {
  constexpr std::array<std::pair<U32, std::string_view>, 8> letters{{{PMf_MULTILINE, "m"},
                                                                     {PMf_SINGLELINE, "s"},
                                                                     {PMf_FOLD, "i"},
                                                                     {PMf_EXTENDED, "x"},
                                                                     {PMf_EXTENDED_MORE, "x"},
                                                                     {PMf_NOCAPTURE, "n"},
                                                                     {PMf_GLOBAL, "g"},
                                                                     {PMf_NONDESTRUCT, "r"}}};
  constexpr std::array<std::string_view, 5> character_sets{"", "l", "u", "a", "aa"};
  const U32 flags = cPMOPx(op)->op_pmflags;
  const regex_charset set = get_regex_charset(flags);
  if ((flags & (PMf_ONCE | PMf_CONTINUE | PMf_KEEP | PMf_HAS_CV)) != 0 || cPMOPx(op)->op_code_list ||
      set == REGEX_LOCALE_CHARSET)
    return std::nullopt;
  std::string written(character_sets.at(set));
  for (const auto& [flag, letter] : letters) {
    if ((flags & flag) != 0) written += letter;
  }
  return is(op, OP_SPLIT) && (flags & PMf_SPLIT) != 0 ? written + "w" : written;
}

// Takes the op that compiles the pattern out of `operands`, if there is one. Empty if it cannot be read.
Exprs read_pattern(Reader& reader, const OP* op, Ops& operands) {
  dTHX;
  const auto compiler = std::ranges::find(
      operands, OP_REGCOMP, [](const OP* operand) { return static_cast<opcode>(operand->op_type); });
  if (compiler == operands.end()) {
    REGEXP* const pattern = PM_GETRE(cPMOPx(op));
    const std::string_view written = pattern ? std::string_view(RX_PRECOMP(pattern), RX_PRELEN(pattern)) : "";
    if (!pattern || RX_UTF8(pattern) || written.find("\\G") != std::string_view::npos) return {};
    return {text_node(std::string(written))};
  }
  const OP* const whole = inside_nulls(kids_of(*compiler)[0]);
  const Ops parts = was(whole, OP_LIST) ? operands_of(whole) : Ops{whole};
  operands.erase(compiler);
  Exprs values;
  for (const OP* part : parts) {
    if (is(part, OP_PADAV) || is(part, OP_RV2AV)) return {};
    values.push_back(read_expression(reader, part));
  }
  return values;
}

ExprPtr pattern_call(std::string_view name, Exprs arguments, const Exprs& pattern) {
  arguments.insert(arguments.end(), pattern.begin(), pattern.end());
  return call_node(std::string(name), std::move(arguments));
}

ExprPtr read_subject(Reader& reader, const OP* op, const Ops& operands) {
  dTHX;
  if (has_flag(op, OPf_STACKED)) return read_expression(reader, operands.front());
  return op->op_targ != 0 ? lexical_variable(reader, op->op_targ)
                          : package_variable(reader, '$', as_sv(PL_defgv));
}

}  // namespace

ExprPtr read_pattern_op(Reader& reader, const OP* op) {
  if (!reader.may_call_perl || !(is(op, OP_MATCH) || is(op, OP_SUBST) || is(op, OP_QR))) return nullptr;
  const std::optional<std::string> flags = flags_of(op);
  Ops operands = operands_of(op);
  const Exprs pattern = flags ? read_pattern(reader, op, operands) : Exprs{};
  if (!flags || pattern.empty()) return nullptr;
  if (is(op, OP_QR))
    return pattern_call(calls::quote, {integer_node(0), text_node(*flags), integer_node(0)}, pattern);
  const ExprPtr subject = read_subject(reader, op, operands);
  if (is(op, OP_MATCH))
    return pattern_call(calls::match, {subject, text_node(*flags), integer_node(0)}, pattern);
  // A replacement that may change from match to match hangs on the op, beside its operands.
  const OP* const each_time = cPMOPx(op)->op_pmreplrootu.op_pmreplroot;
  const ExprPtr replacement = read_expression(reader, each_time ? kids_of(each_time)[0] : operands.back());
  return pattern_call(calls::substitute, {subject, text_node(*flags), replacement}, pattern);
}

ExprPtr read_split_by_pattern(Reader& reader, const OP* op) {
  const std::optional<std::string> flags = reader.may_call_perl ? flags_of(op) : std::nullopt;
  Ops operands = operands_of(op);
  const Exprs pattern = flags ? read_pattern(reader, op, operands) : Exprs{};
  if (!flags || pattern.empty()) return nullptr;
  return pattern_call(
      calls::split,
      {read_expression(reader, operands[0]), text_node(*flags), read_expression(reader, operands[1])},
      pattern);
}

ExprPtr group_variable(const Reader& reader, std::string_view name) {
  int number = 0;
  const bool is_numbered =
      name.starts_with('$') &&
      std::from_chars(name.data() + 1, name.data() + name.size(), number).ec == std::errc{} && number > 0;
  if (!reader.may_call_perl || !(is_numbered || name == calls::group)) return nullptr;
  return call_node(std::string(calls::group), {integer_node(number)});
}

}  // namespace percuda::perl::reader
