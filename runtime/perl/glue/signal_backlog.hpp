#pragma once

// Perl counts the signals whose handlers have yet to run, and past 120 it dies from inside its C handler.
// That longjmp would leave the library's locks held. So the count starts far below zero while C++ code is at
// work.

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

inline constexpr int signal_count_bias = -(1 << 30);

inline bool has_pending_signals(pTHX) { return PL_sig_pending != 0 && PL_sig_pending != signal_count_bias; }

// Returns false if there was nothing to do. The count changes atomically, as a signal may come at any time.
inline bool lift_signal_limit(pTHX) {
  if (!PL_psig_pend || PL_sig_pending < 0) return false;
  __atomic_fetch_add(&PL_sig_pending, signal_count_bias, __ATOMIC_RELAXED);
  return true;
}

// Perl has each signal's own count too, so here 1 stands for any number.
inline void restore_signal_limit(pTHX) {
  for (int count = PL_sig_pending; count < 0;) {
    const int pending = count == signal_count_bias ? 0 : 1;
    if (__atomic_compare_exchange_n(&PL_sig_pending, &count, pending, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED))
      return;
  }
}

// While one lives, any number of signals may wait. A callback that runs Perl code restores the limit first,
// and lifts it again afterwards.
class SignalBacklog {
 public:
  explicit SignalBacklog(pTHX) : has_lifted_limit_(lift_signal_limit(aTHX)) {}
  SignalBacklog(const SignalBacklog&) = delete;
  SignalBacklog& operator=(const SignalBacklog&) = delete;
  ~SignalBacklog() {
    if (!has_lifted_limit_) return;
    dTHX;
    restore_signal_limit(aTHX);
  }

 private:
  bool has_lifted_limit_;
};

}  // namespace percuda::perl
