#include "runtime/perl/glue/call.hpp"

#include "runtime/perl/glue/packed_call.hpp"
#include "runtime/perl/glue/sv_list.hpp"

namespace percuda::perl {
namespace {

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

// Pushes the results, or else returns false to leave the call to perl.
bool try_to_run(pTHX_ SV* holder, KernelState& state, std::span<SV*> arguments, U8 context) {
  Fallback& fallback = state.fallback;
  if (fallback.is_switched_off() || (!fallback.is_worth_trying() && fallback.is_allowed(aTHX))) return false;
  if (SV *const refusal = try_to_bind(aTHX_ holder, state)) {
    die_unless_perl_may_run(aTHX_ fallback, refusal);
    fallback.note_refusal(text_of(aTHX_ refusal));
    return false;
  }
  const Fallback::Clock::time_point start = fallback.start_of_attempt();
  if (SV *const refusal = call_compiled(aTHX_ holder, state, Action::Run, arguments, context)) {
    die_unless_perl_may_run(aTHX_ fallback, refusal);
    fallback.note_failure(text_of(aTHX_ refusal), start);
    return false;
  }
  fallback.note_success();
  return true;
}

void run_by_perl(pTHX_ SV* holder, KernelState& state, std::span<SV*> arguments, U8 context) {
  begin_call(aTHX_ "Fallback", "body_of");
  push(aTHX_ mortal_reference(aTHX_ holder));
  SV* const code = SvRV(finish_call(aTHX));
  ENTER;
  state.last_engine = PERCUDA_ENGINE_PERL;
  state.fallback.enter_body(aTHX_ holder, 1);
  if (is_holder(code)) state_of(aTHX_ code).skips_next_call = true;
  PUSHMARK(PL_stack_sp);
  for (SV* argument : arguments) push(aTHX_ argument);
  call_sv(code, context);
  LEAVE;
}

// The text of a refusal, or null.
SV* inspect(pTHX_ SV* holder, KernelState& state, Action action, std::span<SV*> arguments) {
  SV* const refusal = try_to_bind(aTHX_ holder, state);
  return refusal ? refusal : call_compiled(aTHX_ holder, state, action, arguments, G_SCALAR);
}

KernelState& state_with_options(pTHX_ SV* holder) {
  KernelState& state = state_of(aTHX_ holder);
  state.fallback.read_options(aTHX_ holder);
  return state;
}

}  // namespace

bool call_sub(pTHX_ CV* code, std::span<SV*> arguments, Frame frame) {
  SV* const holder = as_sv(code);
  KernelState& state = state_with_options(aTHX_ holder);
  if (std::exchange(state.skips_next_call, false) || state.runs_own_body) return false;
  // Compiled code has a copy of @_, so the caller would not see it shifted.
  const bool needs_perl = frame.shares_arguments && !CvSIGNATURE(code) && state.fallback.is_allowed(aTHX);
  if (!needs_perl && try_to_run(aTHX_ holder, state, arguments, frame.context)) return true;
  state.last_engine = PERCUDA_ENGINE_PERL;
  state.fallback.enter_body(aTHX_ holder, 2);
  return false;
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
  if (!refusal) return;
  const bool perl_would_run = state.fallback.is_switched_off() || state.fallback.is_allowed(aTHX);
  if (action != Action::Explain || !perl_would_run) die_with(aTHX_ sv_mortalcopy(refusal));
  push(aTHX_ sv_2mortal(
      Perl_newSVpvf(aTHX_ "perl runs such a call, as it is not compiled:\n%" SVf, SVfARG(refusal))));
}

void check_text(pTHX_ SV* holder) {
  KernelState& state = state_with_options(aTHX_ holder);
  if (state.fallback.is_switched_off()) return;
  if (SV *const refusal = try_to_bind(aTHX_ holder, state)) {
    die_unless_perl_may_run(aTHX_ state.fallback, refusal);
    state.fallback.note_refusal(text_of(aTHX_ refusal));
  }
}

}  // namespace percuda::perl
