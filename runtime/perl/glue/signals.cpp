#include "runtime/perl/glue/signals.hpp"

#include "runtime/perl/glue/signal_backlog.hpp"

namespace percuda::perl {
namespace {

// What perl's JMPENV gives for an `exit`.
constexpr int exit_jump = 2;

bool is_handler(pTHX_ SV* entry) {
  if (!entry || !SvPOK(entry)) return entry && (SvROK(entry) || isGV_with_GP(entry));
  const std::string_view name = text_of(aTHX_ entry);
  return !name.empty() && name != "IGNORE" && name != "DEFAULT";
}

// A number that all but surely changes when the value of one of the scalars does.
class Fingerprint {
 public:
  std::size_t value() const { return value_; }

  // Reading a number may leave it in a second form too, so each counts as a double.
  void add_scalar(pTHX_ SV* sv) {
    if (!sv || !SvOK(sv)) return mix(0);
    if (SvROK(sv)) return mix(PTR2UV(SvRV(sv)));
    if (SvPOK(sv)) return mix(std::hash<std::string_view>{}({SvPVX(sv), SvCUR(sv)}));
    const NV number = SvNOK(sv) ? SvNVX(sv) : SvIOK(sv) ? static_cast<NV>(SvIVX(sv)) : 0;
    mix(std::hash<NV>{}(number) + 1);
  }

  void add_items(pTHX_ SV* body, std::size_t most_items) {
    if (SvTYPE(body) == SVt_PVAV) {
      const std::span<SV*> items = elements_of(reinterpret_cast<AV*>(body));
      mix(items.size());
      for (SV* item : items.size() <= most_items ? items : std::span<SV*>{}) add_scalar(aTHX_ item);
    } else if (SvTYPE(body) == SVt_PVHV && HvTOTALKEYS(body) <= most_items) {
      for_each_entry(aTHX_ reinterpret_cast<HV*>(body), [&](HE* entry) {
        mix(HeHASH(entry));
        add_scalar(aTHX_ HeVAL(entry));
      });
    }
  }

 private:
  void mix(std::size_t word) {
    constexpr std::size_t odd_multiplier = 0x9E3779B97F4A7C15;
    value_ = (value_ ^ word ^ (value_ >> 29)) * odd_multiplier + 1;
  }

  std::size_t value_ = 0;
};

// Of the scalars in which a handler may leave word for a plain kernel, such as to stop: its outer variables,
// and the items of the short arrays and hashes among those and its arguments.
std::size_t fingerprint_of_flags(pTHX_ Values values) {
  constexpr std::size_t most_items = 1000;
  Fingerprint print;
  for (std::size_t index = 0; index < values.all.size(); ++index) {
    if (index >= values.argument_count) print.add_scalar(aTHX_ values.all[index]);
    if (SvROK(values.all[index])) print.add_items(aTHX_ SvRV(values.all[index]), most_items);
  }
  return print.value();
}

std::size_t fingerprint_of_all(pTHX_ const DataReader& data) {
  Fingerprint print;
  for (const Original& original : data.originals()) {
    print.add_items(aTHX_ original.body.get(), SIZE_MAX);
    for (const HeldSv& row : original.rows) print.add_items(aTHX_ row.get(), SIZE_MAX);
  }
  return print.value();
}

}  // namespace

bool SignalHandlers::watch(pTHX_ const DataReader* data) {
  data_ = data;
  if (!PL_psig_ptr) return false;
  return std::ranges::any_of(std::span(PL_psig_ptr, SIG_SIZE),
                             [&](SV* entry) { return is_handler(aTHX_ entry); });
}

bool SignalHandlers::should_stop(pTHX) {
  if (!has_pending_signals(aTHX)) return false;
  keep_values_alive(aTHX);
  if (data_ && !data_before_) data_before_ = fingerprint_of_all(aTHX_ * data_);
  const auto flags = [&] { return state_.binding.is_plain ? fingerprint_of_flags(aTHX_ values_) : 0; };

  const pid_t process = getpid();
  const std::size_t before = flags();
  restore_signal_limit(aTHX);
  run_within_call(aTHX_[&] {
    PUSHMARK(PL_stack_sp);
    call_pv("PerCUDA::Glue::run_signal_handlers", G_SCALAR | G_EVAL);
    const SV* const has_returned = *PL_stack_sp--;
    return SvOK(has_returned) != 0;
  });
  lift_signal_limit(aTHX);
  has_changed_data_ = !has_ended_call() && flags() != before;
  if (getpid() != process) {
    // A child lacks the kernel's other threads, so it cannot even wait for them to stop.
    finish(aTHX);
    die_with(aTHX_ mortal_text(aTHX_
                               "error: interrupted: a signal handler forked, and only the parent goes on\n"));
  }
  return has_ended_call() || has_changed_data_;
}

void SignalHandlers::compare_data(pTHX) {
  if (data_before_ && !has_ended_call() && fingerprint_of_all(aTHX_ * data_) != data_before_)
    has_changed_data_ = true;
}

// A handler may drop the last reference to any of them, and `exit` drops all.
void SignalHandlers::keep_values_alive(pTHX) {
  if (kept_alive_) return;
  kept_alive_ = newAV();
  av_push(kept_alive_, newRV_inc(holder_));
  for (SV* value : values_.all) {
    av_push(kept_alive_, newRV_inc(value));
    if (SvROK(value)) av_push(kept_alive_, newRV_inc(SvRV(value)));
  }
}

bool SignalHandlers::run_within_call(pTHX_ FunctionRef<bool()> code) {
  keep_values_alive(aTHX);
  dJMPENV;
  int jump = 0;
  JMPENV_PUSH(jump);
  if (jump == 0) {
    ENTER;
    SAVETMPS;
    save_scalar(PL_errgv);
    SAVEBOOL(state_.is_suspended);
    state_.is_suspended = true;
    if (!code()) av_push(kept_alive_, exception_ = newSVsv(ERRSV));
    FREETMPS;
    LEAVE;
  } else {
    is_exiting_ = true;
  }
  JMPENV_POP;
  return !has_ended_call();
}

void SignalHandlers::finish(pTHX) const {
  if (kept_alive_) sv_2mortal(as_sv(kept_alive_));
  if (is_exiting_) JMPENV_JUMP(exit_jump);
  if (exception_) croak_sv(exception_);
}

}  // namespace percuda::perl
