#pragma once

#include "runtime/perl/glue/arguments.hpp"
#include "src/support/function_ref.hpp"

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

  // Whether %SIG has a handler. If not, nothing need ask, and a kernel that cannot be stopped is quicker on a
  // GPU. With `data`, `compare_data` looks at all of that.
  bool watch(pTHX_ const DataReader* data);
  // Runs the handlers that are due.
  bool should_stop(pTHX);
  // Runs any Perl code as it would a handler. `code` calls it in an eval, and gives false if it died. This
  // gives false if that has ended the call.
  bool run_within_call(pTHX_ FunctionRef<bool()> code);
  // After a run that went to its end.
  void compare_data(pTHX);
  // Whether a handler has changed Perl data of which the kernel has a copy.
  bool has_changed_data() const { return has_changed_data_; }
  bool has_ended_call() const { return exception_ || is_exiting_; }
  // Call it once the kernel has ended. It dies or exits if a handler did.
  void finish(pTHX) const;

 private:
  void keep_values_alive(pTHX);

  SV* holder_;
  KernelState& state_;
  Values values_;
  const DataReader* data_ = nullptr;
  std::optional<std::size_t> data_before_;  // Its fingerprint, once a handler has been due.
  AV* kept_alive_ = nullptr;
  SV* exception_ = nullptr;  // One of those that are kept alive.
  bool is_exiting_ = false;
  bool has_changed_data_ = false;
};

}  // namespace percuda::perl
