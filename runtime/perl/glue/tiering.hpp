#pragma once

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

struct CallCosts;

// Work is counted in ops and not by the clock, so that a program does the same on each run. Perl takes
// several times as long over the first as a kernel takes to compile, and in-place code takes as long over the
// second as a packed run takes to begin and end.
inline constexpr double work_to_compile = 1.2e8;
inline constexpr double work_to_pack = 2e5;
// The first grows by this factor each time that packing did not pay.
inline constexpr double caution_after_failure = 8;

// Whether a packed run was quicker than in-place code would have been. `work` is known for the first.
bool has_paid(const CallCosts& costs, std::optional<double> work);
// For tests: all that can be packed is, at once.
bool is_eager_to_pack();

// Whether `auto` packs the calls of a marked sub, or leaves them to perl and in-place code. Packed code is
// the faster by far, but it takes long to compile, and works on a copy of the data. The closures of a sub
// share one.
class Tiering {
 public:
  static Tiering& of(pTHX_ SV* holder);

  bool wants_packing(pTHX_ CV* code, std::span<SV*> arguments);
  void note_packed_call(pTHX_ const CallCosts& costs);
  // Call this as perl starts on the body. If `may_settle`, short calls soon skip the mark.
  void run_in_place(pTHX_ CV* code, bool may_settle);
  void add_work(double work) { work_ += work; }
  // For a sub that has turned out to be long.
  void promote();
  double caution() const { return caution_; }

 private:
  void look_at_body(pTHX_ CV* code);
  double work_per_call() const { return work_ / static_cast<double>(std::max<IV>(calls_, 1)); }

  bool is_known_ = false;
  bool is_always_packed_ = false;
  bool may_be_long_ = false;  // It has a loop or a call.
  bool is_hooked_ = false;

  bool is_packed_ = false;
  double caution_ = 1;
  // In place, since the last packed call.
  IV calls_ = 0;
  double work_ = 0;
  std::optional<double> expected_work_;
  U8* bypass_ = nullptr;
};

// A typed array or an ndarray is slow in perl.
bool has_object(std::span<SV*> arguments);

}  // namespace percuda::perl
