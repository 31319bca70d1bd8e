#pragma once

#include <atomic>

#include "runtime/engine/call.hpp"

namespace percuda::runtime {

// Spaces out the attempts at something that fails, so that they take a twentieth of the time at most.
class BackOff {
 public:
  bool is_waiting() const {
    const Clock::time_point until = until_.load(std::memory_order_relaxed);
    return until != Clock::time_point{} && Clock::now() < until;
  }

  void note_failure(Clock::time_point began) {
    const Clock::time_point now = Clock::now();
    until_.store(now + 20 * (now - began), std::memory_order_relaxed);
  }

 private:
  std::atomic<Clock::time_point> until_;
};

}  // namespace percuda::runtime
