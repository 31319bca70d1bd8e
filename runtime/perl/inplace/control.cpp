// Statements, branches, blocks and loops.

#include "runtime/perl/inplace/step.hpp"

namespace percuda::perl::inplace {
namespace {

class Control : Step {
 public:
  explicit Control(const Step& step) : Step(step) {}

  Next run() {
    switch (op->op_type) {
      case OP_NULL:
      case OP_SCOPE:
      case OP_LINESEQ:
      case OP_SCALAR: return op->op_next;
      case OP_NEXTSTATE: return begin_statement();
      case OP_AND:
      case OP_ANDASSIGN: return short_circuit(scalars.truth(operand()), false, op->op_type == OP_AND);
      case OP_OR:
      case OP_ORASSIGN: return short_circuit(scalars.truth(operand()), true, op->op_type == OP_OR);
      case OP_DOR:
      case OP_DORASSIGN: return short_circuit(scalars.is_defined(operand()), true, op->op_type == OP_DOR);
      case OP_COND_EXPR: return choose();
      case OP_NOT: return give_truth(scalars.truth(operand()), true);
      case OP_DEFINED: return give_truth(scalars.is_defined(operand()), false);
      case OP_ENTER: return enter_block();
      case OP_LEAVE: return leave_block();
      case OP_UNSTACK: return end_iteration();
      case OP_NEXT: return skip_iteration();
      case OP_ITER: return iterate();
      default: return std::nullopt;
    }
  }

 private:
  using Context = Traced<PERL_CONTEXT*>;

  const Item& operand() const { return stack.top(1)[0]; }

  void reset_stack(const Context& context) const {
    trace.store(global(PL_stack_sp), trace.advanced(read(PL_stack_base), field(context, context->blk_oldsp)));
  }

  bool settle() const {
    if (stack.state().is_settled) return true;
    if (has_temporaries() || has_signal()) return false;
    reset_stack(current_context());
    stack.state().is_settled = true;
    return true;
  }

  // The recorder has dropped what the last statement left.
  Next begin_statement() const {
    if (!stack.frame() && !settle()) return std::nullopt;
    stack.state().statement = cCOPx(op);
    return op->op_next;
  }

  Next short_circuit(std::optional<bool> truth, bool stops_at, bool drops_operand) const {
    if (!truth) return std::nullopt;
    if (*truth == stops_at) return op->op_next;
    if (drops_operand) stack.pop(1);
    return cLOGOPx(op)->op_other;
  }

  Next choose() const {
    const std::optional<bool> truth = scalars.truth(operand());
    if (!truth) return std::nullopt;
    stack.pop(1);
    return *truth ? cLOGOPx(op)->op_other : op->op_next;
  }

  Next give_truth(std::optional<bool> truth, bool is_negated) const {
    return truth ? yield_truth(1, *truth != is_negated) : std::nullopt;
  }

  Next enter_block() const {
    const std::optional<U8> context = stack.context_of(op);
    if (!context) return std::nullopt;
    State& state = stack.state();
    state.scopes.push_back({.kind = Scope::Kind::Block,
                            .entry = op,
                            .statement = state.statement,
                            .height = state.items.size(),
                            .context = *context});
    return op->op_next;
  }

  Next leave_block() const {
    const Scope* block = stack.frame();
    if (!block || (op->op_private & OPpLVALUE)) return std::nullopt;
    return stack.leave(*block, block->height) ? Next(op->op_next) : std::nullopt;
  }

  Next end_iteration() const {
    if (stack.frame()) return std::nullopt;
    stack.state().items.clear();
    if ((stack.state().is_settled && has_signal()) || !settle()) return std::nullopt;
    if (op->op_flags & OPf_SPECIAL) return op->op_next;
    const Context context = current_context();
    const bool has_nothing_saved =
        trace.test(global(PL_savestack_ix), Condition::Equal, field(context, context->blk_oldsaveix));
    return has_nothing_saved && stack.clear_variables(nullptr) ? Next(op->op_next) : std::nullopt;
  }

  // A `next` without a label, in a body that has entered no block for real.
  Next skip_iteration() const {
    if (!(op->op_flags & OPf_SPECIAL) || stack.call() || !stack.state().is_settled) return std::nullopt;
    const Context loop = current_context();
    const U32 type = trace.observe(Trace::at(loop, loop->cx_type), CXTYPEMASK);
    if (type < CXt_LOOP_ARY || type > CXt_LOOP_PLAIN) return std::nullopt;
    OP* const target = trace.observe(field(loop, loop->blk_loop.my_op))->op_nextop;
    std::vector<Scope>& scopes = stack.state().scopes;
    const auto outermost = std::ranges::find(scopes, Scope::Kind::Block, &Scope::kind);
    if (!recording.admit(target) || (outermost != scopes.end() && !stack.clear_variables(&*outermost))) {
      return std::nullopt;
    }
    scopes.erase(std::ranges::find(scopes, Scope::Kind::Block, &Scope::kind), scopes.end());
    stack.state().items.clear();
    stack.state().statement = nullptr;
    trace.store(global(PL_curpm), field(loop, loop->blk_oldpm));
    trace.store(global(PL_curcop), field(loop, loop->blk_oldcop));
    return target;
  }

  Place<SV*> loop_variable(const Context& loop) const {
    if (CxPADLOOP(loop)) {
      const auto entry = field(loop, loop->blk_loop.itervar_u.svp);
      return Trace::at(entry, *entry.now());
    }
    const auto glob = field(loop, loop->blk_loop.itervar_u.gv);
    const auto variables = field(glob, glob->sv_u.svu_gp);
    return Trace::at(variables, variables->gp_sv);
  }

  bool count(const Context& loop) const {
    auto& range = loop->blk_loop.state_u.lazyiv;
    const Word current = field(loop, range.cur);
    if (!trace.test(current, Condition::LessOrEqual, field(loop, range.end))) return false;
    const std::optional<Word> next = trace.compute_exactly(Opcode::Add, current, 1);
    const auto variable = trace.load(loop_variable(loop));
    if (!next || trace.is(variable, nullptr) || !trace.test(Trace::at(variable, SvREFCNT(variable)), Condition::Equal, 1) ||
        !scalars.assign(variable, Item::integer(current))) {
      return false;
    }
    trace.store(Trace::at(loop, range.cur), *next);
    return true;
  }

  bool walk(const Context& loop, const Place<IV>& position, const Word& last, const Traced<SV**>& first) const {
    const Word index = trace.compute(Opcode::Add, trace.load(position), 1);
    if (!trace.test(index, Condition::LessOrEqual, last)) return false;
    if (!alias(loop_variable(loop), trace.load(trace.element(first, index)))) return false;
    trace.store(position, index);
    return true;
  }

  bool advance(const Context& loop) const {
    auto& state = loop->blk_loop.state_u;
    if (CxTYPE(loop) == CXt_LOOP_LAZYIV) return count(loop);
    if (op->op_private & OPpITER_REVERSED) return false;
    if (CxTYPE(loop) == CXt_LOOP_LIST) {
      return walk(loop, Trace::at(loop, state.stack.ix), field(loop, loop->blk_oldsp), read(PL_stack_base));
    }
    if (CxTYPE(loop) != CXt_LOOP_ARY) return false;
    const auto array = field(loop, state.ary.ary);
    const std::optional<Word> last = last_index(array);
    return last && walk(loop, Trace::at(loop, state.ary.ix), *last, field(array, AvARRAY(array)));
  }

  // Perl ends the loop.
  Next iterate() const {
    if (op->op_targ || op->op_next->op_type != OP_AND || (op->op_private & ~OPpITER_REVERSED)) return std::nullopt;
    const Context loop = current_context();
    const U32 type = trace.observe(Trace::at(loop, loop->cx_type), U8_MAX);
    if ((type & CXp_FOR_LVREF) || !advance(loop)) return std::nullopt;
    return cLOGOPx(op->op_next)->op_other;
  }
};

}  // namespace

Next do_control(const Step& step) { return Control(step).run(); }

}  // namespace percuda::perl::inplace
