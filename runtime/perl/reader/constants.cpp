// Literals, and what perl has folded or inlined.

#include "runtime/perl/reader/reader.hpp"

namespace percuda::perl::reader {
namespace {

// What it refers to can still change, so that is read at each call, as a variable is.
ExprPtr read_constant_reference(Reader& reader, SV* value) {
  if (SvOBJECT(SvRV(value))) {
    const bool is_literal =
        reader.statement && (CopHINTS_get(reader.statement) & (HINT_NEW_INTEGER | HINT_NEW_FLOAT)) != 0;
    return refused(is_literal ? unsupported::overloaded_number : unsupported::constant_object);
  }
  CV* const code = code_in(value);
  if (code && code == reader.names.current_sub()) return call_node("__SUB__");
  const std::string name = reader.names.outer(code ? '&' : '$', {"", "constant"}, Symbol{value});
  return code ? node(ast::SubReference{name.substr(1)}) : node(ast::Variable{name});
}

ExprPtr read_constant_text(SV* value) {
  dTHX;
  const std::string_view text(SvPVX(value), SvCUR(value));
  if (SvUTF8(value) && !is_ascii(text)) return refused(unsupported::wide_text);
  if (SvNIOK(value) && !looks_like_number(value)) return refused(unsupported::constant_object);
  return text_node(std::string(text));
}

bool is_plain_integer(SV* value) { return value && SvIOK(value) && !SvPOK(value) && !SvIsUV(value); }

bool counts_up(std::span<SV*> values) {
  const auto breaks_run = [](SV* one, SV* next) { return Int128{SvIVX(next)} != Int128{SvIVX(one)} + 1; };
  return std::ranges::all_of(values, is_plain_integer) &&
         std::ranges::adjacent_find(values, breaks_run) == values.end();
}

}  // namespace

ExprPtr read_constant(Reader& reader, SV* value) {
  dTHX;
  if (!value || !SvOK(value)) return call_node("undef");
  if (SvROK(value)) return read_constant_reference(reader, value);
  if (SvRMAGICAL(value) && SvVOK(value)) return refused(unsupported::version);
  if (SvIsBOOL(value)) return node(ast::Unary{ast::UnaryOp::Not, integer_node(SvIVX(value) == 0 ? 1 : 0)});
  if (SvPOK(value)) return read_constant_text(value);
  const bool is_minus_zero = SvNOK(value) && SvNVX(value) == 0 && std::signbit(SvNVX(value));
  if (SvIOK(value) && !is_minus_zero)
    return integer_node(SvIsUV(value) ? Int128{SvUVX(value)} : Int128{SvIVX(value)});
  return SvNOK(value) ? node(ast::NumberLiteral{Number::fraction(SvNVX(value))}) : refused(unsupported::glob);
}

// Outside list context it is an array, which gives its length.
ExprPtr read_constant_list(Reader& reader, AV* values, unsigned context) {
  const std::span<SV*> items = elements_of(values);
  Exprs read;
  if (items.size() > 1 && counts_up(items)) {
    read = {node(ast::Binary{ast::BinaryOp::Range, integer_node(SvIVX(items.front())),
                             integer_node(SvIVX(items.back()))})};
  } else {
    for (SV* item : items) read.push_back(read_constant(reader, item));
  }
  if (context == OPf_WANT_LIST) return one_or_list(std::move(read));
  return node(ast::ArrayDeref{node(ast::AnonymousArray{std::move(read)})});
}

}  // namespace percuda::perl::reader
