#include "runtime/perl/glue/restart.hpp"

#include "runtime/perl/glue/call.hpp"
#include "runtime/perl/glue/sv_list.hpp"

namespace percuda::perl {
namespace {

bool changes_nothing(const DataFacts& facts) {
  const auto is_changed = [](const DataUse& use) { return (use.stored | use.moved) != 0; };
  return !facts.assigns && !facts.prints && !facts.warns && std::ranges::none_of(facts.uses, is_changed);
}

// A running loop may have given an outer variable another value.
bool has_loop_over_outer_variable(pTHX_ I32 frame) {
  return std::any_of(cxstack + frame, cxstack + cxstack_ix + 1, [](const PERL_CONTEXT& context) {
    const PERL_CONTEXT* const cx = &context;
    return CxFOREACH(cx) && !(cx->cx_type & CXp_FOR_DEF) &&
           !(CxPADLOOP(cx) && (cx->blk_loop.my_op->op_private & OPpLVAL_INTRO));
  });
}

}  // namespace

void CallStart::note(pTHX_ std::span<SV*> given) {
  SAVEBOOL(is_running);
  is_running = true;
  arguments.assign(given.begin(), given.end());
  generator = PL_srand_called ? std::optional(PL_random_state) : std::nullopt;
  work = 0;
}

OP* restart_packed(pTHX_ I32 frame) {
  CV* const code = cxstack[frame].blk_sub.cv;
  KernelState& state = state_of(aTHX_ as_sv(code));
  if (has_loop_over_outer_variable(aTHX_ frame) || !std::exchange(state.start.is_running, false))
    return nullptr;
  if (!is_compiled(aTHX_ as_sv(code), state) || !changes_nothing(*state.binding.facts)) return nullptr;

  const IV height = PL_stack_sp - PL_stack_base;
  const auto generator = PL_random_state;
  OP* const op = PL_op;
  PL_random_state = state.start.generator.value_or(generator);
  SvList arguments(aTHX_ state.start.arguments);
  const bool is_done =
      try_to_run(aTHX_ as_sv(code), state, arguments.view(), cxstack[frame].blk_gimme & G_WANT);
  PL_op = op;
  if (!is_done) {
    PL_random_state = generator;
    return nullptr;
  }
  dounwind(frame);
  PL_stack_sp =
      std::move(PL_stack_base + height + 1, PL_stack_sp + 1, PL_stack_base + CX_CUR()->blk_oldsp + 1) - 1;
  return CvROOT(code);
}

}  // namespace percuda::perl
