#include "runtime/engine/call.hpp"

#include <fmt/core.h>

#include "runtime/heap/heap.hpp"

namespace percuda::runtime {

bool Interruption::is_due() const {
  if (should_stop_ && !was_told_to_stop_ && std::this_thread::get_id() == caller_ && should_stop_()) {
    was_told_to_stop_ = true;
  }
  return is_cancelled() || (timeout_seconds_ && seconds_since(start_) >= *timeout_seconds_);
}

Diagnostic Interruption::error_at(Span kernel) const {
  const bool is_late = timeout_seconds_ && !is_cancelled();
  return {.code = Code::Interrupted,
          .location = locate(kernel),
          .message = is_late
                         ? fmt::format("interrupted: the call reached its timeout of {} s", *timeout_seconds_)
                         : "interrupted: the call was cancelled"};
}

void Call::end_with(Diagnostic failure) const {
  if (has_failed_guard()) return;
  if (!failed_guard || failure.guess == Guess::None) throw Error(std::move(failure));
  *failed_guard = std::move(failure);
}

void watch_heap(const Call& call, const Interruption& interruption, Span kernel) {
  if (!call.heap || !interruption.is_possible()) return;
  call.heap->why_to_stop = [&interruption, kernel] {
    return interruption.is_due() ? std::optional(interruption.error_at(kernel)) : std::nullopt;
  };
}

}  // namespace percuda::runtime
