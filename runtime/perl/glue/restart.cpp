#include "runtime/perl/glue/restart.hpp"

#include "runtime/perl/glue/call.hpp"
#include "runtime/perl/glue/sv_list.hpp"

namespace percuda::perl {
namespace {

// A call that has done this part of what repays a compile is taken to do it all.
constexpr double telling_part = 0.4;

bool changes_nothing(const DataFacts& facts) {
  const auto is_changed = [](const DataUse& use) { return (use.stored | use.moved) != 0; };
  return !facts.assigns && !facts.seeds_afresh && !facts.prints && !facts.warns &&
         std::ranges::none_of(facts.uses, is_changed);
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

void Restarts::note(pTHX_ std::span<SV*> arguments) {
  SAVESTRLEN(running_);
  if (running_ == starts_.size()) starts_.emplace_back();
  Start& start = starts_[running_++];
  start.stack = PL_curstackinfo;
  start.frame = cxstack_ix;
  start.arguments.assign(arguments.begin(), arguments.end());
  start.generator = PL_srand_called ? std::optional(PL_random_state) : std::nullopt;
  start.work = 0;
}

OP* Restarts::review(pTHX_ double work, std::span<const Forecast> forecasts) {
  for (std::size_t index = 0; index < running_; ++index) {
    Start& start = starts_[index];
    if (start.stack != PL_curstackinfo) continue;
    start.work += work;
    double expected = start.work / telling_part;
    for (const Forecast& loop : forecasts)
      expected = std::max(expected, loop.frame > start.frame ? loop.work : 0);
    CV* const code = cxstack[start.frame].blk_sub.cv;
    // Most subs that have no mark never need a state.
    if (expected < Ledger().price() ||
        !state_with_options(aTHX_ as_sv(code)).tiering->promote(aTHX_ code, expected))
      continue;
    if (has_loop_over_outer_variable(aTHX_ start.frame)) continue;
    start.stack = nullptr;
    if (OP* const next = restart(aTHX_ start)) return next;
  }
  return nullptr;
}

OP* Restarts::restart(pTHX_ Start& start) {
  const I32 frame = start.frame;
  CV* const code = cxstack[frame].blk_sub.cv;
  KernelState& state = state_of(aTHX_ as_sv(code));
  if (!is_compiled(aTHX_ as_sv(code), state) || !changes_nothing(*state.binding.facts)) return nullptr;

  const IV height = PL_stack_sp - PL_stack_base;
  const auto generator = PL_random_state;
  OP* const op = PL_op;
  PL_random_state = start.generator.value_or(generator);
  SvList arguments(aTHX_ start.arguments);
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
