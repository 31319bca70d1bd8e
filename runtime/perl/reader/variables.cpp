// Variables, dereferences and subscripts.

#include "runtime/perl/reader/reader.hpp"

namespace percuda::perl::reader {
namespace {

ExprPtr declaration_of(ast::Declarator declarator, ExprPtr target) {
  return node(ast::Declaration{.declarator = declarator, .targets = {std::move(target)}});
}

// The compiler knows these by name, whatever package the code is in.
bool is_known_punctuation(const std::string& name) {
  return name == "$_" || name == "@_" || name == "$@" || name == "$," || name == "$\\" || name == "$\"";
}

// In scalar or void context, `keys` is only a flag on its hash.
ExprPtr keys_if_marked(const OP* op, unsigned flag, ExprPtr hash) {
  return has_private(op, flag) ? call_node("keys", {std::move(hash)}) : hash;
}

template <class Dereference>
ExprPtr read_dereference(Reader& reader, const OP* op, char sigil) {
  const OP* const operand = kids_of(op)[0];
  if (is(operand, OP_GV))
    return localised_if_marked(op, package_variable(reader, sigil, reader.names.glob_of(operand)));
  if (is(operand, OP_CONST) && SvTYPE(reader.names.constant_of(operand)) == SVt_PVAV) {
    const unsigned context = has_flag(op, OPf_REF) ? 0 : context_of(op);
    return read_constant_list(reader, reinterpret_cast<AV*>(reader.names.constant_of(operand)), context);
  }
  return localised_if_marked(op, node(Dereference{read_reference(reader, operand)}));
}

// The subscripts come first, and then what is sliced.
template <class Slice>
ExprPtr read_slice(Reader& reader, const OP* op) {
  Ops operands = flat_operands_of(op);
  const OP* const whole = operands.back();
  operands.pop_back();
  ExprPtr subscripts = one_or_list(read_items(reader, operands));
  return node(Slice{read_expression(reader, whole), subscripts});
}

ExprPtr read_list_slice(Reader& reader, const OP* op) {
  const Ops kids = kids_of(op);
  ExprPtr subscripts = one_or_list(read_items(reader, flat_operands_of(kids[0])));
  return node(ast::Slice{node(ast::List{read_items(reader, flat_operands_of(kids[1]))}), subscripts});
}

ExprPtr element_at_constant(const OP* op, ExprPtr array) {
  return node(ast::Element{std::move(array), integer_node(static_cast<I8>(op->op_private))});
}

}  // namespace

ExprPtr lexical_variable(Reader& reader, PADOFFSET index) {
  std::optional<std::string> name = reader.names.lexical(index);
  return name ? node(ast::Variable{std::move(*name)}) : refused(unsupported::skipped_declaration);
}

ExprPtr pad_variable(Reader& reader, const OP* op, PADOFFSET index) {
  if (!has_private(op, OPpLVAL_INTRO)) return lexical_variable(reader, index);
  if (!PadnameIsSTATE(reader.names.pad_name(index)))
    return declaration_of(ast::Declarator::My, node(ast::Variable{reader.names.declare(index)}));
  return declaration_of(ast::Declarator::State,
                        node(ast::Variable{reader.names.declare_state(index, reader.once_flag)}));
}

ExprPtr package_variable(Reader& reader, char sigil, SV* glob) {
  if (!is_glob(glob)) return refused(unsupported::glob);
  const FullName full = name_of(reinterpret_cast<GV*>(glob));
  const std::string written = sigil + full.name;
  if (full.package == "main" && written == "$_" && reader.has_outer_topic)
    return node(ast::Variable{reader.names.outer(sigil, {"", "::_"}, Symbol{glob})});
  if (full.package == "main" && is_known_punctuation(written)) {
    reader.names_arguments |= written == "@_";
    return node(ast::Variable{written});
  }
  if (ExprPtr group = group_variable(reader, written)) return group;
  const auto first = static_cast<unsigned char>(full.name[0]);
  const bool starts_word = isIDFIRST_A(first);
  if (!starts_word && isASCII(first)) {
    const std::string shown =
        isCNTRL_A(first) ? std::string{sigil, '^', static_cast<char>(toCTRL(first))} + full.name.substr(1)
                         : written;
    return refused({"the special variable " + shown, unsupported::pass_the_result});
  }
  std::string name = reader.names.outer(sigil, full, Symbol{glob});
  // The compiler would not know it for the one that `sort` sets.
  if (name != written && (written == "$a" || written == "$b"))
    return refused(unsupported::hidden_sort_variable);
  return node(ast::Variable{std::move(name)});
}

ExprPtr read_reference(Reader& reader, const OP* op) {
  ExprPtr reference = read_expression(reader, op);
  const auto* braces = reference->as<ast::Do>();
  const auto* only = braces && braces->block.statements.size() == 1
                         ? braces->block.statements[0].as<ast::ExprStmt>()
                         : nullptr;
  return only ? only->expr : reference;
}

ExprPtr localised_if_marked(const OP* op, ExprPtr target) {
  return has_private(op, OPpLVAL_INTRO) ? declaration_of(ast::Declarator::Local, std::move(target)) : target;
}

ExprPtr read_subscript(Reader& reader, const OP* op) {
  const unsigned type = is(op, OP_NULL) ? op->op_targ : op->op_type;
  if (type == OP_ASLICE) return read_slice<ast::Slice>(reader, op);
  if (type == OP_HSLICE) return read_slice<ast::HashSlice>(reader, op);
  if (type == OP_KVASLICE || type == OP_KVHSLICE) return refused(unsupported::index_value_slice);
  const Ops kids = kids_of(op);
  if ((type != OP_AELEM && type != OP_HELEM) || operands_of(op).size() == 1)
    return read_expression(reader, op);
  ExprPtr whole = read_expression(reader, kids[0]);
  ExprPtr subscript = read_expression(reader, kids[1]);
  return type == OP_AELEM ? node(ast::Element{whole, subscript}) : node(ast::HashElement{whole, subscript});
}

ExprPtr read_access(Reader& reader, const OP* op) {
  switch (op->op_type) {
    case OP_PADSV:
    case OP_PADAV: return pad_variable(reader, op, op->op_targ);
    case OP_PADHV: return keys_if_marked(op, OPpPADHV_ISKEYS, pad_variable(reader, op, op->op_targ));
    case OP_GVSV: return localised_if_marked(op, package_variable(reader, '$', reader.names.glob_of(op)));
    case OP_RV2SV: return read_dereference<ast::ScalarDeref>(reader, op, '$');
    case OP_RV2AV: return read_dereference<ast::ArrayDeref>(reader, op, '@');
    case OP_RV2HV:
      return keys_if_marked(op, OPpRV2HV_ISKEYS, read_dereference<ast::HashDeref>(reader, op, '%'));
    case OP_AV2ARYLEN: return node(ast::LastIndex{read_expression(reader, kids_of(op)[0])});
    case OP_AELEMFAST:
      return element_at_constant(op, package_variable(reader, '@', reader.names.glob_of(op)));
    case OP_AELEMFAST_LEX: return element_at_constant(op, lexical_variable(reader, op->op_targ));
    case OP_AELEM:
    case OP_HELEM:
    case OP_ASLICE:
    case OP_HSLICE: return localised_if_marked(op, read_subscript(reader, op));
    case OP_LSLICE: return read_list_slice(reader, op);
    case OP_MULTIDEREF: return read_multideref(reader, op);
    default: return nullptr;
  }
}

}  // namespace percuda::perl::reader
