#pragma once

#include "runtime/perl/glue/ledger.hpp"

namespace percuda::perl {

// Whether `auto` packs the calls of a sub, or leaves them to perl and in-place code. Packed code is
// the faster by far, but it takes long to compile, and works on a copy of the data. The closures of a marked
// sub share one.
class Tiering {
 public:
  static Tiering& of(pTHX_ SV* holder);

  // For a marked sub.
  bool wants_packing(pTHX_ CV* code, std::span<SV*> arguments);
  void note_packed_call(pTHX_ const CallCosts& costs);
  // Call this as perl starts on the body. If `may_settle`, short calls soon skip the mark.
  void run_in_place(pTHX_ CV* code, bool may_settle);
  // For a sub that has turned out to be long. It reads the sub first, and gives false if that is too large
  // for so little work.
  bool promote(pTHX_ CV* code, double work);
  bool is_packed() const { return is_packed_; }
  Ledger& ledger() { return ledger_; }

 private:
  void look_at_body(pTHX_ CV* code);
  double work_per_call() const { return ledger_.work() / static_cast<double>(std::max<IV>(calls_, 1)); }

  bool is_known_ = false;
  bool is_always_packed_ = false;
  bool is_hooked_ = false;

  bool is_packed_ = false;
  Ledger ledger_;
  IV calls_ = 0;  // In place, since the last packed call.
  U8* bypass_ = nullptr;
};

// A typed array or an ndarray is slow in perl.
bool has_object(std::span<SV*> arguments);

}  // namespace percuda::perl
