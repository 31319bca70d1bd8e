#include "runtime/perl/glue/signals.hpp"

namespace percuda::perl {
namespace {

constexpr std::array stopping_signals{SIGINT, SIGALRM};

// A signal handler can reach nothing but a global. With this model, reading it never allocates.
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables)
[[gnu::tls_model("initial-exec")]] thread_local percuda_cancellation* volatile running_call = nullptr;

Sighandler_t perls_handler() {
  static const Sighandler_t handler = PL_csighandlerp;
  return handler;
}

// Perl may be built for handlers of one argument or of three.
template <class... Details>
void on_signal(int number, Details... details) {
  percuda_cancellation* cancellation = running_call;
  if (cancellation && std::ranges::count(stopping_signals, number) > 0) {
    percuda_cancellation_set(cancellation, true);
  }
  perls_handler()(number, details...);
}

}  // namespace

void watch_signals(pTHX) {
  const Sighandler_t original = perls_handler();
  PL_csighandlerp = on_signal;
  for (const int number : stopping_signals) {
    if (rsignal_state(number) == original) rsignal(number, PL_csighandlerp);
  }
}

bool handles_stopping_signal(pTHX) {
  return PL_psig_ptr &&
         std::ranges::any_of(stopping_signals, [&](int number) { return PL_psig_ptr[number] != nullptr; });
}

Interruptible::Interruptible(percuda_cancellation* cancellation) {
  percuda_cancellation_set(cancellation, false);
  running_call = cancellation;
}

Interruptible::~Interruptible() { running_call = nullptr; }

}  // namespace percuda::perl
