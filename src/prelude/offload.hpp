#pragma once

// How a plain kernel's host code asks the runtime for an offload, and gets back the typed arrays that a GPU
// holds. See parallel/offload.hpp.

#include "src/prelude/list.hpp"

namespace pc {

// Any other answer means that the serial code is to run, and is the credit until the next request.
constexpr i64 offload_failed = -2;
constexpr i64 offload_ran = -1;

struct Offloads {
  i64 (*offload)(Offloads& offloads, i64 number, i64 size);
  bool (*fetch)(Offloads& offloads, i64 array, bool for_writing, Boxed elements);
  Boxed* places;  // Of the operands, and then of the results.
  // A bit for each of the first typed arrays: whether the host may use it as it is.
  u64 readable;
  u64 writable;
};

PC_FUNCTION void pass(Offloads* offloads, i64 place, Boxed value) { offloads->places[place] = value; }
PC_FUNCTION i64 offload(Offloads* offloads, i64 number, i64 size) {
  return offloads->offload(*offloads, number, size);
}
PC_FUNCTION Boxed take(Offloads* offloads, i64 place) { return offloads->places[place]; }

// The runtime gets the elements only so that a compiler sees that they may change.
PC_FUNCTION bool fetch(Offloads* offloads, i64 array, bool for_writing, Boxed elements) {
  const u64 at_hand = for_writing ? offloads->writable : offloads->readable;
  return __builtin_expect(array < 64 && (at_hand >> array & 1) != 0, true) ||
         offloads->fetch(*offloads, array, for_writing, elements);
}

}  // namespace pc
