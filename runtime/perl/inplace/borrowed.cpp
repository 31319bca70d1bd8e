// Ops that perl does without its frames, which can then stay put off. With plain operands, none of them
// warns, dies or runs other code.

#include "runtime/perl/inplace/step.hpp"

namespace percuda::perl::inplace {
namespace {

// Its result is its target or an operand, and so outlasts its temporaries.
SV* run_aside(pTHX_ const Errand* errand) {
  const SSize_t height = PL_stack_sp - PL_stack_base;
  if (errand->is_marked) PUSHMARK(PL_stack_sp);
  for (SV* operand : std::span(errand->operands).first(errand->count)) push(aTHX_ operand);
  OP* const op = std::exchange(PL_op, errand->op);
  SV** const pad = std::exchange(PL_curpad, errand->pad);
  COP* const statement = std::exchange(PL_curcop, errand->statement);
  const SSize_t floor = std::exchange(PL_tmps_floor, PL_tmps_ix);
  const auto saved = PL_savestack_ix;
  PL_ppaddr[PL_op->op_type](aTHX);
  SV* const result = *PL_stack_sp;
  FREETMPS;
  PL_savestack_ix = saved;  // A `my` is for the caller to note.
  PL_tmps_floor = floor;
  PL_curcop = statement;
  PL_curpad = pad;
  PL_op = op;
  PL_stack_sp = PL_stack_base + height;
  return result;
}

class Borrowed : Step {
 public:
  explicit Borrowed(const Step& step) : Step(step) {}

  Next run() {
    switch (op->op_type) {
      case OP_MULTICONCAT: return concatenate();
      case OP_CONCAT: return is_stacked() && !is_target(stack.top(2)[0]) ? std::nullopt : on_texts(2);
      case OP_SEQ:
      case OP_SNE:
      case OP_SLT:
      case OP_SLE:
      case OP_SGT:
      case OP_SGE:
      case OP_SCMP: return on_texts(2);
      case OP_STRINGIFY:
      case OP_LENGTH:
      case OP_ORD:
      case OP_LC:
      case OP_UC:
      case OP_LCFIRST:
      case OP_UCFIRST: return on_texts(1);
      case OP_INDEX:
      case OP_RINDEX: return search();
      case OP_JOIN: return stack.list() ? on_texts(stack.list()->size(), true) : std::nullopt;
      case OP_CHR: return character();
      // With that flag it asks the running frame for its context.
      case OP_REF:
        return !(op->op_private & OPpMAYBE_TRUEBOOL) && scalars.value_of(stack.top(1)[0]) ? send(1)
                                                                                          : std::nullopt;
      default: return std::nullopt;
    }
  }

 private:
  // Wide characters can warn.
  bool is_text(const Item& item) const {
    const std::optional<Item> value = scalars.value_of(item);
    return value && (value->is_number() || scalars.string(*value));
  }
  bool are_texts(std::span<const Item> items) const {
    return std::ranges::all_of(items, [&](const Item& item) { return is_text(item); });
  }

  bool is_target(const Item& item) const {
    if (item.kind != Item::Kind::Sv) return false;
    constexpr U32 mask = any_magic | SVf_READONLY | SVf_PROTECT | SVf_ROK | SVf_FAKE | SVf_UTF8;
    const U32 flags = scalars.flags(scalars.pointer(item), mask | SVTYPEMASK);
    return !(flags & mask) && (flags & SVTYPEMASK) <= SVt_PVMG;
  }

  Next on_texts(std::size_t count, bool is_marked = false) const {
    return are_texts(stack.top(count)) ? send(count, is_marked) : std::nullopt;
  }

  Next search() const {
    const std::size_t count = op->op_private & OPpARG4_MASK;
    return count < 3 || scalars.integer(stack.top(1)[0]) ? on_texts(count) : std::nullopt;
  }

  Next character() const {
    const std::optional<Item> code = scalars.number(stack.top(1)[0]);
    const bool is_byte =
        code && code->kind == Item::Kind::Integer && trace.test(code->word(), Condition::Below, 256);
    return is_byte ? send(1) : std::nullopt;
  }

  // A target on the stack is below the parts if they are appended to it, and else above them.
  Next concatenate() const {
    const std::size_t parts = cUNOP_AUXx(op)->op_aux[PERL_MULTICONCAT_IX_NARGS].ssize;
    const std::span<Item> operands = stack.top(parts + (is_stacked() ? 1 : 0));
    const bool is_below = is_stacked() && (op->op_private & OPpMULTICONCAT_APPEND);
    if (is_stacked() && !is_target(is_below ? operands.front() : operands.back())) return std::nullopt;
    const Next next =
        are_texts(operands.subspan(is_below ? 1 : 0, parts)) ? send(operands.size()) : std::nullopt;
    if (next && !is_stacked() && (op->op_private & OPpLVAL_INTRO)) stack.introduce(op->op_targ);
    return next;
  }

  Next send(std::size_t count, bool is_marked = false) const {
    const COP* const statement = stack.state().statement ? stack.state().statement : PL_curcop;
    Errand& errand = recording.errand();
    if (count > errand.operands.size() || (CopHINTS_get(statement) & HINT_LOCALE) ||
        (op->op_targ && !is_target(stack.pad_sv(op->op_targ)))) {
      return std::nullopt;
    }
    for (Item& operand : stack.top(count)) stack.make_scalar(operand);
    for (std::size_t index = 0; index < count; ++index)
      trace.store(Trace::fixed(errand.operands[index]), scalars.pointer(stack.top(count)[index]));
    trace.store(Trace::fixed(errand.count), count);
    trace.store(Trace::fixed(errand.is_marked), is_marked);
    trace.store(Trace::fixed(errand.op), op);
    trace.store(Trace::fixed(errand.pad), stack.pad());
    trace.store(Trace::fixed(errand.statement),
                stack.state().statement ? Traced(stack.state().statement) : read(PL_curcop));
    const Traced<SV*> result = trace.call(run_aside, aTHX_ & errand);
    stack.replace(count + (is_marked ? 1 : 0), Item::sv(result));
    return op->op_next;
  }
};

}  // namespace

Next do_borrowed(const Step& step) { return Borrowed(step).run(); }

}  // namespace percuda::perl::inplace
