#pragma once

// How a plain kernel's host code offers a loop to the runtime, and gets back the typed arrays that a GPU
// holds.

#include "src/prelude/list.hpp"

namespace pc {

struct Operand {
  Boxed value;
  i64 rank;             // Of a typed array, or of the row of one that the value is.
  Holds rows;           // What a new row of a list must hold.
  bool has_store_rule;  // The list stands for a typed array.
};

// After the last two, the host takes the operands back. Unless the loop is done, its serial code runs next.
enum class Answer : i64 { Failed = -1, None, GoOn, Done };

struct Loops {
  Answer (*offer)(Loops& loops, i64 plan);  // The last operand is the offer's threshold.
  bool (*fetch)(Loops& loops, i64 array, bool for_writing, Boxed elements);
  Operand* operands;
  // A bit for each of the first typed arrays: whether the host may use it as it is.
  u64 readable;
  u64 writable;
};

PC_FUNCTION void pass(Loops* loops, i64 place, Boxed value, i64 rank, i64 rows, bool has_store_rule) {
  loops->operands[place] = {value, rank, static_cast<Holds>(rows), has_store_rule};
}
PC_FUNCTION i64 offer(Loops* loops, i64 plan) { return static_cast<i64>(loops->offer(*loops, plan)); }
PC_FUNCTION Boxed take(Loops* loops, i64 place) { return loops->operands[place].value; }

// The runtime gets the elements only so that a compiler sees that they may change.
PC_FUNCTION bool fetch(Loops* loops, i64 array, bool for_writing, Boxed elements) {
  const u64 at_hand = for_writing ? loops->writable : loops->readable;
  return __builtin_expect(array < 64 && (at_hand >> array & 1) != 0, true) ||
         loops->fetch(*loops, array, for_writing, elements);
}

}  // namespace pc
