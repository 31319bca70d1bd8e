#pragma once

#include "runtime/perl/glue/arguments.hpp"

namespace percuda::perl {

// Runs the handlers in %SIG while a kernel is at work.
//
// Perl only notes a signal, and runs its handler between two operations, of which a whole kernel is one. So
// the kernel asks us every so often whether to stop, and we run what is pending then. If a handler dies or
// exits, the kernel is stopped first, and that takes effect in `finish`. It needs no destructor.
class SignalHandlers {
 public:
  SignalHandlers(SV* holder, KernelState& state, Values values)
      : holder_(holder), state_(state), values_(values) {}

  // Does nothing if %SIG has no handler, as a kernel that cannot be stopped is quicker on a GPU.
  void connect(pTHX_ percuda_call& call);
  // Whether the kernel was stopped because a handler changed Perl data of which it has a copy.
  bool has_changed_data() const { return has_changed_data_; }
  bool has_ended_call() const { return exception_ || is_exiting_; }
  // Call it once the kernel has ended. It dies or exits if a handler did.
  void finish(pTHX) const;

 private:
  static bool should_stop(void* context);
  void keep_values_alive(pTHX);
  void run_pending(pTHX);

  SV* holder_;
  KernelState& state_;
  Values values_;
  AV* kept_alive_ = nullptr;
  SV* exception_ = nullptr;  // One of those that are kept alive.
  bool is_exiting_ = false;
  bool has_changed_data_ = false;
};

}  // namespace percuda::perl
