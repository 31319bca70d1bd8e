#pragma once

#include "runtime/perl/glue/perl_api.hpp"
#include "runtime/perl/inplace/trace.hpp"

namespace percuda::perl::inplace {

// The pinned registers.
inline constexpr std::uint8_t interpreter_register = 0;  // The address of PL_stack_sp.
inline constexpr std::uint8_t pad_register = 1;          // PL_curpad.

// The perl that a trace works on. In a class with this base, perl's macros find their interpreter.
class Interpreter {
 public:
#ifdef MULTIPLICITY
  Interpreter(tTHX perl, Trace& its_trace) : my_perl(perl), trace(its_trace) {}
  tTHX my_perl;
#else
  explicit Interpreter(Trace& its_trace) : trace(its_trace) {}
#endif
  Trace& trace;

  // For a variable such as PL_tmps_ix.
  template <class Type>
  Place<Type> global(Type& variable) const {
    return Trace::at(trace.pinned(interpreter_register), variable);
  }
  template <class Type>
  TracedAs<Type> read(Type& variable) const {
    return trace.load(global(variable));
  }
  // As in `field(sv, SvANY(sv))`.
  template <class Type>
  TracedAs<Type> field(const Value& base, Type& member) const {
    return trace.load(Trace::at(base, member));
  }
  // As in `in_body(sv, SvIVX(sv))`.
  template <class Owner, class Type>
  Place<Type> in_body(const Traced<Owner*>& owner, Type& member) const {
    return Trace::at(field(owner, SvANY(owner)), member);
  }

  // GvSV
  Place<SV*> scalar_of(const Traced<GV*>& glob) const {
    const auto variables = field(glob, glob->sv_u.svu_gp);
    return Trace::at(variables, variables->gp_sv);
  }

  Traced<PERL_CONTEXT*> context_at(const Traced<PERL_SI*>& stack, const Word& index) const {
    return trace.advanced(field(stack, stack->si_cxstack), index);
  }
  // CX_CUR
  Traced<PERL_CONTEXT*> current_context() const {
    const auto stack = read(PL_curstackinfo);
    return context_at(stack, field(stack, stack->si_cxix));
  }
  bool has_temporaries() const {
    return trace.test(global(PL_tmps_floor), Condition::Less, read(PL_tmps_ix));
  }
  bool has_signal() const { return !trace.test(global(PL_sig_pending), Condition::Equal, 0); }
};

}  // namespace percuda::perl::inplace
