// Calls of subs, and references. Perl has applied any prototype already, so each call is as if it had `&`.

#include "runtime/perl/reader/reader.hpp"
#include "src/support/restore.hpp"

namespace percuda::perl::reader {
namespace {

struct Callee {
  std::string name;    // Without its sigil.
  CV* code = nullptr;  // What the name means now, if that is known.
};

Callee symbol_callee(Reader& reader, SV* symbol) {
  CV* const code = code_in(symbol);
  const FullName full = isGV_with_GP(symbol) ? name_of(reinterpret_cast<GV*>(symbol))
                        : code               ? name_of(code)
                                             : FullName{"", "constant"};
  return {reader.names.outer('&', full, Symbol{symbol}).substr(1), code};
}

// Nothing if the op computes a reference.
std::optional<Callee> named_callee(Reader& reader, const OP* op) {
  if (is(op, OP_GV)) return symbol_callee(reader, reader.names.glob_of(op));
  if (is(op, OP_CONST) && code_in(reader.names.constant_of(op)))
    return symbol_callee(reader, reader.names.constant_of(op));
  if (!is(op, OP_PADCV)) return std::nullopt;
  // `use builtin` puts its functions in the pad.
  SV* const own = reader.names.in_pad(op->op_targ);
  if (own && code_in(own) && CvISXSUB(code_in(own)) && !CvCONST(code_in(own)))
    return symbol_callee(reader, own);
  const std::optional<std::string> name = reader.names.lexical(op->op_targ);
  return name ? std::optional(Callee{name->substr(1)}) : std::nullopt;
}

const OP* anonymous_sub_in(const OP* op) {
  op = inside_nulls(op);
  if (is(op, OP_REFGEN) || is(op, OP_SREFGEN)) op = inside_nulls(kids_of(op)[0]);
  return is(op, OP_ANONCODE) ? op : nullptr;
}

ExprPtr read_anonymous_sub(Reader& reader, const OP* op) {
  CV* const code = code_in(reader.names.in_pad(op->op_targ));
  if (!code || CvISXSUB(code)) return refused(unsupported::constant_sub);
  return node(ast::AnonymousSub{read_inner_sub(reader, code, "")});
}

// The compiler has List::Util's `first` and its like as loops around a block, which has no frame of its own.
std::optional<ast::Block> read_block_argument(Reader& reader, const OP* op) {
  const OP* const anonymous = anonymous_sub_in(op);
  CV* const code = anonymous ? code_in(reader.names.in_pad(anonymous->op_targ)) : nullptr;
  if (!code || CvISXSUB(code) || CvSIGNATURE(code)) return std::nullopt;
  const Restore frame(reader.uses_frame, false);
  const Restore topic(reader.has_outer_topic, false);
  reader.names.enter(code);
  ast::Block block = read_block(reader, kids_of(CvROOT(code))[0]);
  reader.names.leave();
  return reader.uses_frame ? std::nullopt : std::optional(std::move(block));
}

bool is_library_loop(CV* code) { return code && CvISXSUB(code) && CvPROTO(code) && CvPROTO(code)[0] == '&'; }

ExprPtr read_method_call(Reader& reader, const OP* method, std::span<const OP* const> operands) {
  dTHX;
  const bool is_inherited = is(method, OP_METHOD_SUPER);
  if (!is(method, OP_METHOD_NAMED) && !is_inherited) return refused(unsupported::method_call);
  const std::string name = std::string(ast::Call::method_mark)
                               .append(is_inherited ? "SUPER::" : "")
                               .append(text_of(aTHX_ reader.names.constant_of(method)));
  return node(ast::Call{name, read_items(reader, operands)});
}

bool is_method(const OP* op) { return (PL_opargs[op->op_type] & OA_CLASS_MASK) == OA_METHOP; }

bool is_text(const Reader& reader, const OP* op, std::string_view start) {
  dTHX;
  SV* const value = is(op, OP_CONST) || is(op, OP_METHOD_NAMED) ? reader.names.constant_of(op) : nullptr;
  return value && SvPOK(value) && text_of(aTHX_ value).starts_with(start);
}

}  // namespace

ExprPtr read_call(Reader& reader, const OP* op) {
  const Ops operands = flat_operands_of(op);
  const OP* const code = inside_nulls(operands.back());
  std::span<const OP* const> given(operands.begin(), operands.end() - 1);
  if (is_method(code)) return read_method_call(reader, code, given);

  const std::optional<Callee> callee = named_callee(reader, code);
  std::optional<ast::Block> block;
  if (callee && is_library_loop(callee->code)) {
    block = given.empty() ? std::nullopt : read_block_argument(reader, given[0]);
    if (!block) return refused(unsupported::sub_for_block);
    given = given.subspan(1);
  }
  const bool shares_arguments = !has_flag(op, OPf_STACKED);
  reader.uses_frame |= shares_arguments;
  Exprs arguments = shares_arguments ? Exprs{node(ast::Variable{"@_"})} : read_items(reader, given);
  if (!callee)
    return node(ast::CodeCall{read_reference(reader, code), std::move(arguments), shares_arguments});
  return node(ast::Call{.name = callee->name,
                        .arguments = std::move(arguments),
                        .block = std::move(block),
                        .ampersand = true,
                        .shares_arguments = shares_arguments});
}

ExprPtr read_comparator(Reader& reader, const OP* op) {
  dTHX;
  op = inside_nulls(op);
  std::optional<Callee> callee = named_callee(reader, is(op, OP_RV2CV) ? inside_nulls(kids_of(op)[0]) : op);
  if (!callee && is_text(reader, op, "") && reader.statement) {
    const std::string name(text_of(aTHX_ reader.names.constant_of(op)));
    const std::string full =
        name.find("::") == std::string::npos ? CopSTASHPV(reader.statement) + ("::" + name) : name;
    callee = Callee{reader.names.outer('&', {"", name}, QualifiedName{full}).substr(1)};
  }
  if (!callee) return node(ast::CodeCall{read_reference(reader, op)});
  return node(ast::Call{.name = callee->name, .ampersand = true});
}

ExprPtr read_reference_to(Reader& reader, const OP* op) {
  if (const OP* anonymous = anonymous_sub_in(op)) return read_anonymous_sub(reader, anonymous);
  const Ops operands = flat_operands_of(op);
  const OP* const only = operands.size() == 1 ? inside_nulls(operands[0]) : nullptr;
  if (only && (is(only, OP_RV2CV) || is(only, OP_PADCV))) {
    const auto callee = named_callee(reader, is(only, OP_RV2CV) ? inside_nulls(kids_of(only)[0]) : only);
    return callee ? node(ast::SubReference{callee->name}) : refused(unsupported::sub_as_operand);
  }
  const bool is_whole =
      only && (is(only, OP_PADAV) || is(only, OP_PADHV) || is(only, OP_RV2AV) || is(only, OP_RV2HV));
  if (!only || (is_whole && (has_flag(only, OPf_PARENS) || !has_flag(only, OPf_REF))))
    return refused(unsupported::list_references);
  return node(ast::Unary{ast::UnaryOp::Reference,
                         is_whole ? read_expression(reader, only) : read_item(reader, operands[0])});
}

// Perl makes `my @v :Shared(4)` into `(my @v, attributes->import(PACKAGE, \@v, 'Shared(4)'))`.
ExprPtr read_attributed(Reader& reader, const OP* list) {
  dTHX;
  const Ops items = operands_of(list);
  if (items.size() != 2 || !is(items[1], OP_ENTERSUB) || !is(items[0], OP_PADAV)) return nullptr;
  const Ops call = flat_operands_of(items[1]);
  constexpr std::size_t operand_count = 5;
  if (call.size() != operand_count || !is_text(reader, call[0], "attributes") ||
      !is_text(reader, call[3], "Shared") || !is_text(reader, call[4], "import")) {
    return nullptr;
  }
  return node(
      ast::Declaration{.declarator = ast::Declarator::My,
                       .targets = {node(ast::Variable{reader.names.declare(items[0]->op_targ)})},
                       .shared = text_node(std::string(text_of(aTHX_ reader.names.constant_of(call[3]))))});
}

}  // namespace percuda::perl::reader
