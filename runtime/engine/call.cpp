#include "runtime/engine/call.hpp"

#include <fmt/core.h>

namespace percuda::runtime {

bool Interruption::is_due() const {
  return (cancelled_ && cancelled_->load()) ||
         (timeout_seconds_ && seconds_since(start_) >= *timeout_seconds_);
}

void Interruption::raise(Span kernel) const {
  if (timeout_seconds_ && !(cancelled_ && cancelled_->load())) {
    fail(Code::Interrupted, kernel,
         fmt::format("interrupted: the call reached its timeout of {} s", *timeout_seconds_));
  }
  fail(Code::Interrupted, kernel, "interrupted: the call was cancelled");
}

}  // namespace percuda::runtime
