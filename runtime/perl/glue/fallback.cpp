#include "runtime/perl/glue/fallback.hpp"

#include "runtime/perl/glue/attached.hpp"
#include "runtime/perl/glue/failure.hpp"
#include "runtime/perl/glue/kernel.hpp"
#include "runtime/perl/inplace/compiler.hpp"
#include "runtime/perl/inplace/hooks.hpp"

namespace percuda::perl {
namespace {

constexpr int failures_before_backing_off = 8;
// How long perl then has all calls, as a multiple of what the last attempt cost.
constexpr int back_off_factor = 16;
constexpr Fallback::Clock::duration longest_back_off = std::chrono::milliseconds(100);
constexpr std::chrono::seconds time_before_warning(1);
constexpr std::chrono::microseconds short_call(20);

// It stands still while a packed loop runs.
Fallback::Clock::time_point clock_of_perl(pTHX) {
  inplace::Compiler* const compiler = inplace::compiler_of(aTHX);
  return Fallback::Clock::now() - (compiler ? compiler->loops().time_packed() : Fallback::Clock::duration{});
}

void let_ndarrays_be_subscripted(pTHX) {
  if (!gv_stashpvs("PDL", 0)) return;
  GV* is_wanted = gv_fetchpvs("PerCUDA::NdarrayRow::IS_WANTED", 0, SVt_PV);
  if (!is_wanted) {
    begin_call(aTHX_ "NdarrayRow", "overload_ndarrays");
    is_wanted = reinterpret_cast<GV*>(SvRV(finish_call(aTHX)));
  }
  sv_setiv(save_scalar(is_wanted), 1);
}

}  // namespace

SV* new_refusal(pTHX_ SV* text) {
  return sv_bless(mortal_reference(aTHX_ text), gv_stashpvs("PerCUDA::Refusal", GV_ADD));
}

SV* text_of_refusal(pTHX_ SV* value) {
  return SvROK(value) && SvOBJECT(SvRV(value)) && sv_isa(value, "PerCUDA::Refusal") ? SvRV(value) : nullptr;
}

void Fallback::read_options(pTHX_ SV* holder) {
  if (!has_options_ && !is_holder(holder)) has_options_ = is_plain_ = is_unmarked_ = true;
  if (has_options_) return;
  begin_call(aTHX_ "Fallback", "options_for");
  push(aTHX_ definition_of(aTHX_ holder));
  auto* const options = reinterpret_cast<HV*>(SvRV(finish_call(aTHX)));
  is_plain_ = hv_existss(options, "is_plain");
  has_tuning_options_ = hv_existss(options, "has_tuning_options");
  if (SV** const engine = hv_fetchs(options, "engine", 0)) engine_ = text_of(aTHX_ * engine);
  is_allowed_by_options_ = hv_existss(options, "is_allowed");
  has_options_ = true;
}

bool Fallback::is_allowed(pTHX) const {
  if (!is_plain_ || is_unmarked_) return is_plain_;
  const std::string_view setting = environment_variable("PERCUDA_FALLBACK");
  if (setting.empty()) return is_allowed_by_options_;
  if (setting != "0" && setting != "1") {
    die_with(aTHX_ mortal_text(aTHX_ "error: PERCUDA_FALLBACK must be 0 or 1\n"));
  }
  return setting == "1";
}

std::string_view Fallback::engine() const {
  const std::string_view setting = environment_variable("PERCUDA_ENGINE");
  return setting.empty() ? engine_ : setting;
}

bool Fallback::is_switched_off() const { return is_plain_ && engine() == "perl"; }

bool Fallback::may_choose_tier(pTHX) const {
  return !has_tuning_options_ && engine() == "auto" && is_allowed(aTHX);
}

bool Fallback::allows_machine_code() const { return is_plain_ && engine() != "perl" && engine() != "interp"; }

bool Fallback::has_settled_in_perl() const {
  return next_attempt_ == Clock::time_point::max() &&
         (has_warned_ || time_in_perl_ < calls_in_perl_ * short_call);
}

bool Fallback::is_worth_trying() const {
  return failures_in_a_row_ < failures_before_backing_off || Clock::now() >= next_attempt_;
}

void Fallback::note_failure(std::string_view error, Clock::time_point start) {
  reason_ = error;
  failures_in_a_row_ = std::min(failures_in_a_row_ + 1, failures_before_backing_off);
  if (failures_in_a_row_ < failures_before_backing_off) return;
  const Clock::time_point now = Clock::now();
  next_attempt_ = now + std::min(longest_back_off, (now - start) * back_off_factor);
}

void Fallback::note_refusal(std::string_view error) {
  reason_ = error;
  failures_in_a_row_ = failures_before_backing_off;
  next_attempt_ = Clock::time_point::max();
}

void Fallback::enter_body(pTHX_ SV* holder, int frames) {
  let_ndarrays_be_subscripted(aTHX);
  if (is_in_body_ || reason_.empty() || is_switched_off()) return;
  is_in_body_ = true;
  ++calls_in_perl_;
  failures_at_entry_ = failures_in_a_row_;
  entered_ = clock_of_perl(aTHX);
  SAVEFREESV(SvREFCNT_inc_simple_NN(holder));
  SAVEDESTRUCTOR_X(frames == 1 ? leave_body<1> : leave_body<2>, holder);
}

template <int Frames>
void Fallback::leave_body(pTHX_ void* holder) {
  KernelState* const state = Attached<KernelState>::find(static_cast<SV*>(holder));
  if (!state || !state->fallback.is_in_body_) return;
  Fallback& fallback = state->fallback;
  fallback.is_in_body_ = false;
  fallback.failures_in_a_row_ = fallback.failures_at_entry_;
  fallback.time_in_perl_ += clock_of_perl(aTHX) - fallback.entered_;
  if (fallback.has_warned_ || fallback.time_in_perl_ < time_before_warning) return;
  fallback.has_warned_ = true;

  // The sub's results are on perl's stack, so this needs another.
  dSP;
  PUSHSTACKi(PERLSI_MAGIC);
  begin_call(aTHX_ "Fallback", "warn_of_slow_sub");
  push(aTHX_ mortal_reference(aTHX_ static_cast<SV*>(holder)));
  push(aTHX_ mortal_text(aTHX_ fallback.reason_));
  push(aTHX_ sv_2mortal(newSViv(Frames)));
  finish_call(aTHX);
  POPSTACK;
}

}  // namespace percuda::perl
