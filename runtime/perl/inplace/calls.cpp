// Calls and their arguments. A call is inlined for as long as its ops need no real frame.

#include "runtime/perl/inplace/hashes.hpp"
#include "runtime/perl/inplace/library.hpp"
#include "runtime/perl/inplace/op_trees.hpp"

namespace percuda::perl::inplace {
namespace {

constexpr IV deepest_inlining = 4;

// For an inherited method that perl has cached in the class.
IV present_generation(pTHX_ HV* stash) {
  return static_cast<U32>(HvMROMETA(stash)->cache_gen + PL_sub_generation);
}

class Calls : Step {
 public:
  explicit Calls(const Step& step) : Step(step) {}

  Next run() {
    switch (op->op_type) {
      case OP_METHOD_NAMED: return find_method();
      case OP_ENTERSUB: return enter();
      case OP_CUSTOM: return pass_mark();
      case OP_ARGCHECK: return check_arguments();
      case OP_ARGELEM: return take_argument();
      case OP_ARGDEFELEM: return argument_or_default();
#if PERL_VERSION_GE(5, 44, 0)
      case OP_MULTIPARAM: return take_arguments();
#endif
      case OP_SHIFT: return shift();
      case OP_LEAVESUB:
      case OP_RETURN: return leave();
      default: return std::nullopt;
    }
  }

 private:
  std::optional<Traced<HV*>> class_of(const Item& invocant) const {
    if (invocant.kind == Item::Kind::Sv && scalars.string(invocant)) return class_named(*this, invocant);
    const std::optional<Item> value = scalars.value_of(invocant);
    if (!value || value->kind != Item::Kind::Reference) return std::nullopt;
    const Traced<SV*> object(value->value);
    if (!(scalars.flags(object, SVs_OBJECT) & SVs_OBJECT)) return std::nullopt;
    return trace.load(in_body(object, SvSTASH(object)));
  }

  Next find_method() const {
    const std::optional<std::span<Item>> arguments = stack.list();
    const auto stash = arguments && !arguments->empty() ? class_of(arguments->front()) : std::nullopt;
    const auto entry =
        stash ? look_up(*this, *stash, stack.op_sv(cMETHOPx(op)->op_u.op_meth_sv, op->op_targ), false)
              : std::nullopt;
    const auto code =
        entry && !trace.is(*entry, nullptr) ? in_glob(Item::sv(*entry), &GP::gp_cv) : std::nullopt;
    if (!code) return std::nullopt;
    const auto variables = field(*entry, (*entry)->sv_u.svu_gp);
    const Word generation = field(variables, variables->gp_cvgen);
    if (!trace.test(generation, Condition::Equal, 0) &&
        !trace.test(generation, Condition::Equal, trace.ask(present_generation, aTHX_ * stash)))
      return std::nullopt;
    stack.push(Item::sv(*code));
    return op->op_next;
  }

  // Guards that it is the same body, at rest, with the same pad.
  SV** pad_if_inlinable(CV* code) const {
    const auto is_running = [&](const Scope& scope) {
      return scope.code && CvROOT(scope.code) == CvROOT(code);
    };
    const std::vector<Scope>& scopes = stack.state().scopes;
    if (!CvROOT(code) || CvROOT(code)->op_type != OP_LEAVESUB || (CvCLONE(code) && !CvCLONED(code)) ||
        std::ranges::any_of(scopes, is_running) ||
        std::ranges::count(scopes, Scope::Kind::Call, &Scope::kind) >= deepest_inlining ||
        !recording.admit(CvROOT(code))) {
      return nullptr;
    }
    const auto body = field(Traced(code), SvANY(code));
    trace.observe(field(body, CvROOT(code)));
    trace.observe(Trace::at(body, CvFLAGS(code)), ~U32{0});
    if (!trace.test(Trace::at(body, CvDEPTH(code)), Condition::Equal, 0)) return nullptr;
    const auto list = field(body, body->xcv_padlist_u.xcv_padlist);
    const auto pad = trace.load(trace.element(field(list, PadlistARRAY(list)), 1));
    return trace.observe(field(pad, AvARRAY(pad)));
  }

  Next enter() const {
    // In an lvalue sub it may take that from the caller.
    const bool is_lvalue = (op->op_private & (OPpLVAL_INTRO | OPpENTERSUB_INARGS)) == OPpLVAL_INTRO ||
                           root_of(op)->op_type == OP_LEAVESUBLV;
    if (!is_stacked() || is_lvalue || (op->op_private & (OPpENTERSUB_DB | OPpDEREF))) return std::nullopt;
    CV* const code = stack.list() ? sub_named(stack.top(1)[0]) : nullptr;
    if (!code) return std::nullopt;
    if (CvISXSUB(code)) return do_library_call(*this, code);
    const std::optional<U8> context = stack.context_of(op);
    SV** const pad = context ? pad_if_inlinable(code) : nullptr;
    if (!pad) return std::nullopt;
    // As in a real call. It decides when such a temporary is freed.
    const std::span<const Item> items = *stack.list();
    for (const Item& argument : items.first(items.size() - 1)) {
      if (argument.kind == Item::Kind::Sv && argument.value) unmark_temporary(Traced<SV*>(argument.value));
      for (Temporary& held : stack.state().temporaries)
        held.was_argument |= held.referent.operand() == argument.value.operand();
    }
    stack.pop(1);
    stack.enter({.kind = Scope::Kind::Call,
                 .entry = op,
                 .own_items = stack.list()->size() + 1,
                 .context = *context,
                 .code = code,
                 .pad = pad});
    return CvSTART(code);
  }

  // An object may be a typed array, which the mark has to see.
  Next pass_mark() const {
    U8* const bypass = stack.call() ? recording.bypass_of(op) : nullptr;
    if (!bypass || trace.test(Trace::fixed(*bypass), Condition::Equal, 0)) return std::nullopt;
    for (const Item& argument : stack.arguments()) {
      const std::optional<Item> value = scalars.value_of(argument);
      if (!value ||
          (value->kind == Item::Kind::Reference && (scalars.flags(value->value, SVs_OBJECT) & SVs_OBJECT))) {
        return std::nullopt;
      }
    }
    return op->op_next;
  }

  std::optional<Word> last_argument() const {
    if (stack.call()) return Word(stack.arguments().size() - 1);
    return last_index(real_arguments());
  }

  // Of one that is there.
  std::optional<Item> argument(IV index) const {
    if (stack.call()) return stack.arguments()[index];
    const auto array = real_arguments();
    const auto element = trace.load(trace.element(field(array, AvARRAY(array)), index));
    return trace.is(element, nullptr) ? std::nullopt : std::optional(Item::sv(element));
  }

  Next check_arguments() const {
    const auto& signature = *reinterpret_cast<const op_argcheck_aux*>(cUNOP_AUXx(op)->op_aux);
    const std::optional<Word> last = signature.slurpy ? std::nullopt : last_argument();
    if (!last) return std::nullopt;
    const Word optional = trace.compute(Opcode::Subtract, signature.params - 1, *last);
    return trace.test(optional, Condition::Below, signature.opt_params + 1) ? Next(op->op_next)
                                                                            : std::nullopt;
  }

  Next take_argument() const {
    if ((op->op_private & OPpARGELEM_MASK) != OPpARGELEM_SV) return std::nullopt;
    const auto index = std::bit_cast<IV>(cUNOP_AUXx(op)->op_aux);
    std::optional<Item> value;
    if (is_stacked()) {
      value = stack.top(1)[0];
    } else if (const std::optional<Word> last = last_argument();
               last && trace.test(index, Condition::LessOrEqual, *last)) {
      value = argument(index);
    }
    if (!value || !scalars.assign(scalars.pointer(stack.pad_sv(op->op_targ)), *value)) return std::nullopt;
    stack.pop(is_stacked() ? 1 : 0);
    stack.introduce(op->op_targ);
    return op->op_next;
  }

#if PERL_VERSION_GE(5, 44, 0)
  // A whole signature, with an argument for each of its scalars.
  Next take_arguments() const {
    const auto& signature = *reinterpret_cast<const op_multiparam_aux*>(cUNOP_AUXx(op)->op_aux);
    const std::span<const PADOFFSET> variables(signature.param_padix, signature.n_positional);
    const std::optional<Word> last = signature.slurpy || signature.n_named ? std::nullopt : last_argument();
    if (!last || !trace.test(*last, Condition::Equal, variables.size() - 1)) return std::nullopt;
    for (std::size_t index = 0; index < variables.size(); ++index) {
      const std::optional<Item> value = argument(index);
      if (!value ||
          (variables[index] && !scalars.assign(scalars.pointer(stack.pad_sv(variables[index])), *value))) {
        return std::nullopt;
      }
    }
    for (const PADOFFSET variable : variables) {
      if (variable) stack.introduce(variable);
    }
    return op->op_next;
  }
#endif

  // Later perls have flags for `//=` and `||=`.
  Next argument_or_default() const {
    const std::optional<Word> last = (op->op_private & ~OPpARG1_MASK) != 0 ? std::nullopt : last_argument();
    if (!last) return std::nullopt;
    if (!trace.test(op->op_targ, Condition::LessOrEqual, *last)) return cLOGOPx(op)->op_other;
    const std::optional<Item> value = argument(op->op_targ);
    if (!value) return std::nullopt;
    stack.push(*value);
    return op->op_next;
  }

  // As a rule @_ has no counts on its elements.
  Next shift_real_argument() const {
    const auto array = real_arguments();
    constexpr U32 mask = any_magic | SVf_READONLY | SVf_PROTECT | SVpav_REAL;
    if (trace.is(array, nullptr) || (scalars.flags(array, mask) & mask)) return std::nullopt;
    stack.push(Item::sv(trace.call(Perl_av_shift, aTHX_ array)));
    return op->op_next;
  }

  Next shift() const {
    if (!(op->op_flags & OPf_SPECIAL)) return std::nullopt;
    if (!stack.call()) return shift_real_argument();
    if (stack.arguments().empty()) return std::nullopt;
    stack.push(stack.arguments().front());
    ++stack.call()->shifted;
    return op->op_next;
  }

  Next leave() const {
    const Scope* const inlined = stack.call();
    if (!inlined) return std::nullopt;
    const bool is_return = op->op_type == OP_RETURN;
    const std::size_t results =
        is_return ? stack.list()->size() : stack.state().items.size() - inlined->height;
    OP* const next = inlined->entry->op_next;
    return stack.leave(*inlined, results, is_return) ? Next(next) : std::nullopt;
  }
};

}  // namespace

Next do_calls(const Step& step) { return Calls(step).run(); }

}  // namespace percuda::perl::inplace
