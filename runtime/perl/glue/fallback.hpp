#pragma once

// When perl runs a plain kernel's own body, in place of compiled code.
//
// What the compiler will not take, or gives up on before the call has had any effect, is a refusal. In Perl
// that is an object of class PerCUDA::Refusal, which refers to the text of the error.

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

SV* new_refusal(pTHX_ SV* text);
// The text, or null if the value is no refusal.
SV* text_of_refusal(pTHX_ SV* value);

// One kernel's options for this, and how its calls have fared.
class Fallback {
 public:
  using Clock = std::chrono::steady_clock;

  // These may die.
  void read_options(pTHX_ SV* holder);
  bool is_allowed(pTHX) const;
  // For a plain kernel only.
  bool is_forbidden(pTHX) const { return is_plain_ && !is_allowed(aTHX); }
  // By `engine => 'perl'` or PERCUDA_ENGINE.
  bool is_switched_off() const;
  // With `auto`, and no option that only packed code knows.
  bool may_choose_tier(pTHX) const;
  // Not on `interp`, nor on `perl`.
  bool allows_machine_code() const;
  // It was refused for good, and its calls are too short for that to deserve a warning.
  bool has_settled_in_perl() const;
  const std::string& reason() const { return reason_; }

  // Whether to try compiled code. A kernel that keeps failing spends only a small part of its time on that.
  bool is_worth_trying() const;
  void note_success() { failures_in_a_row_ = 0; }
  void note_failure(std::string_view error, Clock::time_point start);
  // The sub cannot be compiled for any arguments.
  void note_refusal(std::string_view error);
  // When a call begins. It reads the clock only if that may matter.
  Clock::time_point start_of_attempt() const {
    return failures_in_a_row_ > 0 ? Clock::now() : Clock::time_point{};
  }

  // Call this as perl starts on the body, in a scope that ends with it. It lets the body subscript ndarrays,
  // and warns once perl has spent long there. `frames` is how many of perl's frames belong to the call.
  void enter_body(pTHX_ SV* holder, int frames);

 private:
  std::string_view engine() const;
  template <int Frames>
  static void leave_body(pTHX_ void* holder);

  bool has_options_ = false;
  bool is_plain_ = false;
  bool is_unmarked_ = false;
  std::string engine_ = "auto";
  bool has_tuning_options_ = false;
  bool is_allowed_by_options_ = false;

  std::string reason_;  // The last error that left a call to perl.
  int failures_in_a_row_ = 0;
  Clock::time_point next_attempt_;

  // Of calls within calls, only the outermost counts.
  bool is_in_body_ = false;
  int failures_at_entry_ = 0;
  bool has_warned_ = false;
  Clock::time_point entered_;
  Clock::duration time_in_perl_{};
  std::int64_t calls_in_perl_ = 0;
};

}  // namespace percuda::perl
