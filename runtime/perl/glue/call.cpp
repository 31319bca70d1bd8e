#include "runtime/perl/glue/call.hpp"

#include "runtime/perl/glue/attached.hpp"
#include "runtime/perl/glue/packed_call.hpp"
#include "runtime/perl/glue/sv_list.hpp"
#include "runtime/perl/inplace/compiler.hpp"
#include "runtime/perl/inplace/hooks.hpp"

namespace percuda::perl {
namespace {

constexpr const char* about_tiers =
    "On `auto` this holds for long calls, and for those with a typed array. Perl runs short ones, with "
    "their\n"
    "hot loops compiled in place.\n";
constexpr const char* about_loops =
    "Its hot loops are compiled in place, and each long one is tried on its own, in parallel if it can be.\n"
    "PERCUDA_REPORT=1 shows what came of that.\n";

// Moves the elements of an array that nothing else uses to the stack.
void push_returned(pTHX_ AV* returned) {
  for (SV*& value : elements_of(returned))
    push(aTHX_ value ? sv_2mortal(std::exchange(value, nullptr)) : sv_newmortal());
}

void push_retval(pTHX_ const Binding& binding, Values values, U8 context) {
  if (context == G_VOID) return;
  for (const std::size_t index : binding.retval) {
    push(aTHX_ index < values.argument_count && values.all[index]
             ? sv_mortalcopy_flags(values.all[index], SV_NOSTEAL)
             : &PL_sv_undef);
    if (context == G_SCALAR) return;
  }
}

// For a bound kernel. It pushes the results and gives null, or else gives the text of a refusal.
SV* call_compiled(pTHX_ SV* holder, KernelState& state, Action action, std::span<SV*> arguments, U8 context) {
  SvList list(aTHX_ arguments);
  const Values values{list.view(), arguments.size()};
  if (action == Action::Run && context != G_LIST)
    action = context == G_VOID ? Action::RunInVoid : Action::RunForScalar;
  SV* const result = call_packed(aTHX_ holder, state, action, list.view());
  if (SV* const refusal = text_of_refusal(aTHX_ result)) return refusal;
  if (!is_run(action)) {
    push(aTHX_ result);
  } else if (!state.binding.is_plain) {
    push_retval(aTHX_ state.binding, values, context);
  } else if (context != G_VOID) {
    push_returned(aTHX_ array_behind(result));
  }
  return nullptr;
}

void die_unless_perl_may_run(pTHX_ const Fallback& fallback, SV* refusal) {
  if (!fallback.is_allowed(aTHX)) die_with(aTHX_ sv_mortalcopy(refusal));
}

inplace::Profile* profile_of(pTHX) {
  inplace::Compiler* const compiler = inplace::compiler_of(aTHX);
  return compiler ? compiler->profile() : nullptr;
}

inplace::Profile::Entry& profile_entry(pTHX_ inplace::Profile& profile, SV* holder, const KernelState& state,
                                       const char* engine) {
  if (SvTYPE(holder) != SVt_PVCV) return profile.packed("sub", state.binding.place, engine);
  CV* const code = reinterpret_cast<CV*>(holder);
  const std::string name =
      CvANON(code) ? "" : " " + std::string(text_of(aTHX_ cv_name(code, nullptr, CV_NAME_NOTQUAL)));
  return profile.packed("sub" + name, inplace::place_of(CvROOT(code)), engine);
}

// `is_by_choice` unless packed code could not take the call.
void leave_to_perl(pTHX_ SV* holder, KernelState& state, CV* code, bool is_by_choice) {
  state.last_engine = PERCUDA_ENGINE_PERL;
  if (!state.fallback.allows_machine_code() || CvISXSUB(code) || !CvROOT(code)) return;
  inplace::Profile* const profile = profile_of(aTHX);
  if (profile) {
    inplace::Profile::Entry& entry = profile_entry(aTHX_ * profile, holder, state, "");
    if (!is_by_choice) entry.reason = state.fallback.reason();
    ++entry.count;
  }
  // The mark lets the body subscript ndarrays.
  const bool may_settle = (is_by_choice || state.fallback.has_settled_in_perl()) && !gv_stashpvs("PDL", 0);
  state.tiering->run_in_place(aTHX_ code, may_settle);
}

void run_by_perl(pTHX_ SV* holder, KernelState& state, std::span<SV*> arguments, U8 context) {
  begin_call(aTHX_ "Fallback", "body_of");
  push(aTHX_ mortal_reference(aTHX_ holder));
  SV* const code = SvRV(finish_call(aTHX));
  ENTER;
  leave_to_perl(aTHX_ holder, state, reinterpret_cast<CV*>(code), false);
  state.fallback.enter_body(aTHX_ holder, 1);
  if (is_holder(code)) state_of(aTHX_ code).skips_next_call = true;
  PUSHMARK(PL_stack_sp);
  for (SV* argument : arguments) push(aTHX_ argument);
  call_sv(code, context);
  LEAVE;
}

void note_start(pTHX_ CV* code, std::span<SV*> arguments) {
  inplace::Compiler* const compiler = inplace::compiler_of(aTHX);
  if (compiler && CvDEPTH(code) == 1) compiler->restarts().note(aTHX_ arguments);
}

// The text of a refusal, or null.
SV* inspect(pTHX_ SV* holder, KernelState& state, Action action, std::span<SV*> arguments) {
  SV* const refusal = try_to_bind(aTHX_ holder, state);
  return refusal ? refusal : call_compiled(aTHX_ holder, state, action, arguments, G_SCALAR);
}

}  // namespace

KernelState& state_with_options(pTHX_ SV* holder) {
  KernelState& state = state_of(aTHX_ holder);
  state.fallback.read_options(aTHX_ holder);
  if (!state.tiering) state.tiering = &Tiering::of(aTHX_ holder);
  return state;
}

bool is_compiled(pTHX_ SV* holder, KernelState& state) {
  SV* const refusal = try_to_bind(aTHX_ holder, state);
  if (!refusal) return true;
  die_unless_perl_may_run(aTHX_ state.fallback, refusal);
  state.fallback.note_refusal(text_of(aTHX_ refusal));
  if (inplace::Profile* const profile = profile_of(aTHX))
    profile_entry(aTHX_ * profile, holder, state, "").reason = state.fallback.reason();
  return false;
}

bool try_to_run(pTHX_ SV* holder, KernelState& state, std::span<SV*> arguments, U8 context) {
  Fallback& fallback = state.fallback;
  if (fallback.is_switched_off() || (!fallback.is_worth_trying() && fallback.is_allowed(aTHX))) return false;
  if (!is_compiled(aTHX_ holder, state)) return false;
  const Fallback::Clock::time_point start = fallback.start_of_attempt();
  if (SV *const refusal = call_compiled(aTHX_ holder, state, Action::Run, arguments, context)) {
    die_unless_perl_may_run(aTHX_ fallback, refusal);
    fallback.note_failure(text_of(aTHX_ refusal), start);
    return false;
  }
  fallback.note_success();
  if (inplace::Profile* const profile = profile_of(aTHX)) {
    inplace::Profile::Entry& entry =
        profile_entry(aTHX_ * profile, holder, state, percuda_engine_name(state.last_engine));
    profile->note_packed_run(entry, state.last_costs.packing + state.last_costs.running);
  }
  return true;
}

bool call_sub(pTHX_ CV* code, std::span<SV*> arguments, Frame frame) {
  SV* const holder = as_sv(code);
  KernelState& state = state_with_options(aTHX_ holder);
  if (std::exchange(state.skips_next_call, false) || state.runs_own_body) return false;
  // Compiled code has a copy of @_, so the caller would not see it shifted.
  const bool needs_perl = frame.shares_arguments && !CvSIGNATURE(code) && state.fallback.is_allowed(aTHX);
  const bool may_choose = state.fallback.may_choose_tier(aTHX);
  const bool is_left = may_choose && !state.tiering->wants_packing(aTHX_ code, arguments);
  if (!needs_perl && !is_left && try_to_run(aTHX_ holder, state, arguments, frame.context)) {
    if (may_choose) state.tiering->note_packed_call(aTHX_ state.last_costs);
    return true;
  }
  if (is_left && !needs_perl) note_start(aTHX_ code, arguments);
  leave_to_perl(aTHX_ holder, state, code, is_left);
  state.fallback.enter_body(aTHX_ holder, 2);
  return false;
}

bool call_unmarked_sub(pTHX_ CV* code, std::span<SV*> arguments, U8 context) {
  KernelState* const state = Attached<KernelState>::find(as_sv(code));
  if (!state || !state->tiering || !state->tiering->is_packed()) {
    note_start(aTHX_ code, arguments);
    return false;
  }
  if (!try_to_run(aTHX_ as_sv(code), *state, arguments, context)) return false;
  state->tiering->note_packed_call(aTHX_ state->last_costs);
  return true;
}

void call_runner(pTHX_ SV* holder, Action action, std::span<SV*> arguments, U8 context) {
  SvList list(aTHX_ arguments);
  KernelState& state = state_with_options(aTHX_ holder);
  if (action == Action::Run) {
    if (!try_to_run(aTHX_ holder, state, list.view(), context))
      run_by_perl(aTHX_ holder, state, list.view(), context);
    return;
  }
  if (action == Action::Compile && state.fallback.is_switched_off()) return;
  if (action == Action::Compile && arguments.empty()) return ensure_bound(aTHX_ holder, state);
  SV* const refusal = inspect(aTHX_ holder, state, action, list.view());
  if (!refusal && action == Action::Explain && state.fallback.may_choose_tier(aTHX))
    sv_catpv(*PL_stack_sp, about_tiers);
  if (!refusal) return;
  const bool perl_would_run = state.fallback.is_switched_off() || state.fallback.is_allowed(aTHX);
  if (action != Action::Explain || !perl_would_run) die_with(aTHX_ sv_mortalcopy(refusal));
  push(aTHX_ sv_2mortal(Perl_newSVpvf(aTHX_ "perl runs such a call, as it is not compiled whole:\n%" SVf "%s",
                                      SVfARG(refusal),
                                      state.fallback.allows_machine_code() ? about_loops : "")));
}

void check_text(pTHX_ SV* holder) {
  KernelState& state = state_with_options(aTHX_ holder);
  if (!state.fallback.is_switched_off()) is_compiled(aTHX_ holder, state);
}

}  // namespace percuda::perl
