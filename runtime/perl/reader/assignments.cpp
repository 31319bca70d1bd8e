#include "runtime/perl/reader/reader.hpp"
#include "src/support/restore.hpp"

namespace percuda::perl::reader {
namespace {

bool is_placeholder(const ExprPtr& item) {
  const auto* called = item->as<ast::Call>();
  return called && called->name == "undef" && called->arguments.empty();
}

bool takes_whole_list(const ast::Expr& target) {
  if (const auto* declared = target.as<ast::Declaration>()) return takes_whole_list(*declared->targets[0]);
  const auto* variable = target.as<ast::Variable>();
  return variable ? variable->name[0] != '$'
                  : target.as<ast::ArrayDeref>() || target.as<ast::HashDeref>() || target.as<ast::Slice>() ||
                        target.as<ast::HashSlice>();
}

// The value comes first, as it cannot see what the target declares.
ExprPtr read_list_assignment(Reader& reader, const OP* op) {
  const Ops sides = kids_of(op);
  ExprPtr value = one_or_list(read_items(reader, flat_operands_of(sides[0])));
  Exprs targets;
  for (const OP* target : flat_operands_of(sides[1])) {
    if (!is(target, OP_STUB)) targets.push_back(read_expression(reader, target));
  }
  const bool is_bare = targets.size() == 1 && takes_whole_list(*targets[0]);
  return assignment_node(is_bare ? targets[0] : as_targets(std::move(targets)), value);
}

ExprPtr read_scalar_assignment(Reader& reader, const OP* op) {
  if (has_private(op, OPpASSIGN_CV_TO_GV)) return refused(unsupported::glob);
  const Ops sides = kids_of(op);
  ExprPtr value = read_expression(reader, sides[0]);
  return assignment_node(read_expression(reader, sides[1]), value);
}

}  // namespace

ExprPtr as_targets(Exprs items) {
  std::optional<ast::Declaration> merged;
  Exprs targets;
  for (const ExprPtr& item : items) {
    const auto* declared = item->as<ast::Declaration>();
    const bool fits = declared ? !declared->shared && (!merged || merged->declarator == declared->declarator)
                               : is_placeholder(item);
    if (!fits) return node(ast::List{std::move(items)});
    if (declared) merged = ast::Declaration{.declarator = declared->declarator, .parenthesised = true};
    const Exprs own = declared ? declared->targets : Exprs{item};
    targets.insert(targets.end(), own.begin(), own.end());
  }
  if (!merged) return node(ast::List{std::move(items)});
  merged->targets = std::move(targets);
  return node(std::move(*merged));
}

ExprPtr read_own_target(Reader& reader, const OP* op) {
  bool can_declare = is(op, OP_MULTICONCAT);
#if PERL_VERSION_GE(5, 38, 0)
  if (is(op, OP_PADSV_STORE)) return pad_variable(reader, op, op->op_targ);
  if (is(op, OP_AELEMFASTLEX_STORE))
    return node(
        ast::Element{lexical_variable(reader, op->op_targ), integer_node(static_cast<I8>(op->op_private))});
  can_declare |= is(op, OP_UNDEF) || is(op, OP_EMPTYAVHV);
#endif
  const bool can_have_target = can_declare || (PL_opargs[op->op_type] & OA_TARGLEX) != 0;
  if (!can_have_target || !has_private(op, OPpTARGET_MY)) return nullptr;
  return can_declare ? pad_variable(reader, op, op->op_targ) : lexical_variable(reader, op->op_targ);
}

ExprPtr read_assignment(Reader& reader, const OP* op) {
  switch (op->op_type) {
    case OP_SASSIGN: return read_scalar_assignment(reader, op);
    case OP_AASSIGN: return read_list_assignment(reader, op);
#if PERL_VERSION_GE(5, 38, 0)
    case OP_PADSV_STORE:
    case OP_AELEMFASTLEX_STORE: return read_expression(reader, kids_of(op)[0]);
#endif
    case OP_ONCE: {
      const Restore flag(reader.once_flag, op->op_targ);
      return read_expression(reader, kids_of(op)[1]);
    }
    default: return nullptr;
  }
}

}  // namespace percuda::perl::reader
