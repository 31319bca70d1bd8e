#pragma once

// Perl runs a handler in %SIG only between two of its own operations, and a whole kernel is one of those. So
// Ctrl-C and `alarm` must end the kernel, for their handlers to run.

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

// Puts a step in front of the C function by which perl notes a signal that has a handler in %SIG.
void watch_signals(pTHX);

// Whether %SIG has an entry for either. If not, they end the process, and a kernel need not look out for
// them.
bool handles_stopping_signal(pTHX);

// While it lives, those two signals set the cancellation.
class Interruptible {
 public:
  explicit Interruptible(percuda_cancellation* cancellation);
  ~Interruptible();
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
};

}  // namespace percuda::perl
