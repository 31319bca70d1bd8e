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

// The scalars in which a handler may leave word for a plain kernel, such as to stop: its outer variables, and
// the items of the short arrays and hashes among those and its arguments.
class Snapshot {
 public:
  Snapshot(pTHX_ Values values) {
    for (std::size_t index = 0; index < values.all.size(); ++index) {
      if (index >= values.argument_count) add_scalar(aTHX_ values.all[index]);
      if (SvROK(values.all[index])) add_items(aTHX_ SvRV(values.all[index]));
    }
  }
  bool operator==(const Snapshot&) const = default;

 private:
  static constexpr std::size_t most_items = 1000;

  void add_scalar(pTHX_ SV* sv) {
    if (!sv || !SvOK(sv)) {
      texts_.emplace_back();
    } else if (SvROK(sv)) {
      texts_.emplace_back(std::to_string(PTR2UV(SvRV(sv))));
    } else {
      const HeldSv copy(newSVsv_nomg(sv));
      texts_.emplace_back(text_of(aTHX_ copy.get()));
    }
  }

  void add_items(pTHX_ SV* body) {
    if (SvTYPE(body) == SVt_PVAV) {
      const std::span<SV*> items = elements_of(reinterpret_cast<AV*>(body));
      if (items.size() > most_items) return;
      for (SV* item : items) add_scalar(aTHX_ item);
    } else if (SvTYPE(body) == SVt_PVHV && HvTOTALKEYS(body) <= most_items) {
      for_each_entry(aTHX_ reinterpret_cast<HV*>(body), [&](HE* entry) { add_scalar(aTHX_ HeVAL(entry)); });
    }
  }

  std::vector<std::optional<std::string>> texts_;
};

}  // namespace

void SignalHandlers::connect(pTHX_ percuda_call& call) {
  if (!PL_psig_ptr) return;
  const std::span<SV*> entries(PL_psig_ptr, SIG_SIZE);
  if (std::ranges::none_of(entries, [&](SV* entry) { return is_handler(aTHX_ entry); })) return;
  call.should_stop = should_stop;
  call.should_stop_context = this;
}

bool SignalHandlers::should_stop(void* context) {
  dTHX;
  if (!has_pending_signals(aTHX)) return false;
  auto& handlers = *static_cast<SignalHandlers*>(context);
  handlers.keep_values_alive(aTHX);
  const auto snapshot = [&] {
    return handlers.state_.binding.is_plain ? std::optional(Snapshot(aTHX_ handlers.values_)) : std::nullopt;
  };

  const pid_t process = getpid();
  {
    const std::optional<Snapshot> before = snapshot();
    restore_signal_limit(aTHX);
    handlers.run_pending(aTHX);
    lift_signal_limit(aTHX);
    handlers.has_changed_data_ = !handlers.has_ended_call() && snapshot() != before;
  }
  if (getpid() != process) {
    // A child lacks the kernel's other threads, so it cannot even wait for them to stop.
    handlers.finish(aTHX);
    die_with(aTHX_ mortal_text(aTHX_
                               "error: interrupted: a signal handler forked, and only the parent goes on\n"));
  }
  return handlers.has_ended_call() || handlers.has_changed_data_;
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

void SignalHandlers::run_pending(pTHX) {
  dJMPENV;
  int jump = 0;
  JMPENV_PUSH(jump);
  if (jump == 0) {
    ENTER;
    SAVETMPS;
    save_scalar(PL_errgv);
    SAVEBOOL(state_.is_suspended);
    state_.is_suspended = true;
    PUSHMARK(PL_stack_sp);
    call_pv("PerCUDA::Glue::run_signal_handlers", G_SCALAR | G_EVAL);
    const SV* const has_returned = *PL_stack_sp--;
    if (!SvOK(has_returned)) av_push(kept_alive_, exception_ = newSVsv(ERRSV));
    FREETMPS;
    LEAVE;
  } else {
    is_exiting_ = true;
  }
  JMPENV_POP;
}

void SignalHandlers::finish(pTHX) const {
  if (kept_alive_) sv_2mortal(as_sv(kept_alive_));
  if (is_exiting_) JMPENV_JUMP(exit_jump);
  if (exception_) croak_sv(exception_);
}

}  // namespace percuda::perl
