#pragma once

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

struct CallCosts;

// Whether `auto` packs the calls of a marked sub, or leaves them to perl and in-place code. Packed code is
// the faster by far, but it works on a copy of all the data that a call can reach. The closures of a sub
// share one.
class Tiering {
 public:
  static Tiering& of(pTHX_ SV* holder);

  bool wants_packing(pTHX_ CV* code, std::span<SV*> arguments);
  void note_packed_call(pTHX_ const CallCosts& costs);
  // Call this as perl starts on the body. If `may_settle`, calls that keep coming this way soon skip the
  // mark.
  void run_in_place(pTHX_ CV* code, bool may_settle);
  // For a sub whose loops have turned out to be long.
  void promote();

 private:
  enum class Tier { Undecided, Packed, InPlace };

  void look_at_body(pTHX_ CV* code);

  bool is_known_ = false;
  bool is_always_packed_ = false;
  Tier tier_ = Tier::Undecided;
  bool has_loops_ = false;
  int calls_in_place_ = 0;
  U8* bypass_ = nullptr;
};

// Whether a packed run was quicker than in-place code would have been.
bool has_paid(const CallCosts& costs);
// A typed array or an ndarray is slow in perl.
bool has_object(std::span<SV*> arguments);

}  // namespace percuda::perl
