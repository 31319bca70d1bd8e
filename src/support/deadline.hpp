#pragma once

// How a timeout or a cancellation reaches the work around a kernel: compiling it, and converting its data.
// Kernels themselves look at a runtime::Interruption.

#include <atomic>
#include <chrono>
#include <optional>

#include "src/support/restore.hpp"

namespace percuda {

// It is no Error, so that nothing takes it for a verdict on the kernel, and remembers it.
struct DeadlinePassed {};

// In force on this thread for as long as it lives.
class Deadline {
  using Clock = std::chrono::steady_clock;

 public:
  // Without it, a short timeout would end every first call, and so the kernel would never be compiled.
  static constexpr double seconds_of_grace = 1;

  Deadline(const std::atomic<bool>* cancelled, std::optional<double> timeout_seconds)
      : cancelled_(cancelled),
        timeout_seconds_(timeout_seconds),
        start_(timeout_seconds ? Clock::now() : Clock::time_point{}),
        in_force_(current, cancelled || timeout_seconds ? this : nullptr) {}

  static bool is_set() { return current != nullptr; }
  // For loops whose length the user's text or data decide. Throws DeadlinePassed.
  static void poll() {
    if (current && current->has_passed()) throw DeadlinePassed{};
  }
  // How much of the timeout has gone so far.
  static double seconds_used();

  // Stops the clock, for what happens once in a process and no kernel is to blame for.
  class Pause {
   public:
    Pause() = default;
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    Clock::time_point began_ = Clock::now();
  };

 private:
  bool has_passed() const;

  static inline constinit thread_local Deadline* current = nullptr;

  const std::atomic<bool>* cancelled_;
  std::optional<double> timeout_seconds_;
  Clock::time_point start_;
  Restore<Deadline*> in_force_;
};

}  // namespace percuda
