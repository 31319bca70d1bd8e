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
  // By `engine => 'perl'` or PERCUDA_ENGINE.
  bool is_switched_off() const;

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
  template <int Frames>
  static void leave_body(pTHX_ void* holder);

  bool has_options_ = false;
  bool is_plain_ = false;
  bool names_perl_engine_ = false;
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
};

}  // namespace percuda::perl
