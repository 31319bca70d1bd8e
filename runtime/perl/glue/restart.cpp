#include "runtime/perl/glue/restart.hpp"

#include <set>

#include "runtime/perl/glue/call.hpp"
#include "runtime/perl/glue/sv_list.hpp"
#include "runtime/perl/inplace/op_trees.hpp"

namespace percuda::perl {
namespace {

// A call that has done this part of what repays a compile is taken to do it all.
constexpr double sampled_part = 0.4;

bool changes_nothing(const DataFacts& facts) {
  const auto is_changed = [](const DataUse& use) { return (use.stored | use.moved) != 0; };
  return !facts.assigns && !facts.seeds_afresh && !facts.prints && !facts.warns &&
         std::ranges::none_of(facts.uses, is_changed);
}

// `each` moves a hash's iterator. A lexical sub is not among the helpers, so it may too.
bool may_use_each(CV* code, const Binding& binding) {
  const auto is_suspect = [](const OP* op) {
    return op->op_type == OP_EACH || op->op_type == OP_AEACH || op->op_type == OP_PADCV;
  };
  const auto is_in = [&](CV* sub) { return !CvISXSUB(sub) && inplace::has_op(CvROOT(sub), is_suspect); };
  return is_in(code) || std::ranges::any_of(binding.guests.subs, is_in) ||
         std::ranges::any_of(binding.helpers, [&](const Binding::Helper& helper) {
           return inplace::has_op(helper.root(), is_suspect);
         });
}

// Reading through a missing element autovivifies it. What that makes ends in an empty array or hash, or in
// undef.
bool may_have_vivified(pTHX_ std::vector<std::pair<SV*, DataUse>> waiting) {
  std::set<std::pair<const SV*, DataUse::Depths>> seen;
  bool is_suspect = false;
  while (!waiting.empty() && !is_suspect) {
    const SV* const value = waiting.back().first;
    SV* const body = SvROK(value) ? SvRV(value) : waiting.back().first;
    const DataUse use = waiting.back().second;
    waiting.pop_back();
    const bool is_array = SvTYPE(body) == SVt_PVAV;
    if ((!is_array && SvTYPE(body) != SVt_PVHV) || !DataUse::here(use.opened)) continue;
    if (SvREFCNT(body) > 1 && !seen.emplace(body, use.opened).second) continue;
    is_suspect = SvROK(value) && (is_array ? AvFILLp(body) < 0 : HvTOTALKEYS(body) == 0);
    const auto follow = [&](SV* element) {
      is_suspect = is_suspect || (element && !SvOK(element));
      if (element && SvROK(element)) waiting.emplace_back(element, use.inside());
    };
    if (is_array) {
      std::ranges::for_each(elements_of(reinterpret_cast<AV*>(body)), follow);
    } else {
      for_each_entry(aTHX_ reinterpret_cast<HV*>(body), [&](const HE* entry) { follow(HeVAL(entry)); });
    }
  }
  return is_suspect;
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

bool has_left_no_trace(pTHX_ CV* code, const Binding& binding, std::span<SV*> arguments) {
  if (!changes_nothing(*binding.facts) || may_use_each(code, binding)) return false;
  std::vector<SV*> all(arguments.begin(), arguments.end());
  for (const Binding::Variable& variable : binding.variables) all.push_back(variable.current(aTHX));
  const Values values{all, arguments.size()};
  std::vector<std::pair<SV*, DataUse>> inputs;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (all[index]) inputs.emplace_back(all[index], use_of(binding, values, index));
  }
  return !may_have_vivified(aTHX_ std::move(inputs));
}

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
    double expected = start.work / sampled_part;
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
  if (!is_compiled(aTHX_ as_sv(code), state) ||
      !has_left_no_trace(aTHX_ code, state.binding, start.arguments))
    return nullptr;

  const IV height = PL_stack_sp - PL_stack_base;
  const auto generator = PL_random_state;
  OP* const op = PL_op;
  PL_random_state = start.generator.value_or(generator);
  SvList arguments(aTHX_ start.arguments);
  ENTER;
  SAVEBOOL(state.is_starting_over);
  state.is_starting_over = true;
  const bool is_done =
      try_to_run(aTHX_ as_sv(code), state, arguments.view(), cxstack[frame].blk_gimme & G_WANT);
  LEAVE;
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
