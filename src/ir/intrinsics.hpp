#pragma once

// The prelude's functions on strings, boxed values and lists, as the tree calls them.

namespace percuda::ir {

// These have no effect. Each is the prelude's function of the like name; an array operand gives its elements.
enum class Intrinsic {
  Sample,  // texture, and a fraction for each of its dimensions
  Uniform,
  BoxUndef,
  BoxInteger,
  BoxFraction,
  BoxText,
  BoxArray,
  TagOf,
  UnboxSigned,
  UnboxInteger,
  UnboxFraction,
  UnboxText,
  HasBytes,
  TextLength,
  TextByte,
  IsTrue,
  TextCompare,
  TextFind,
  TextCount,
  Substring,
  KeyPlace,
  NumberIn,
  // The rest are only for plain kernels.
  Least,
  Greatest,
  BoxMissing,
  FractionHole,
  IsFractionHole,
  NoList,
  IsList,
  UnboxList,
  // And these read what a Routine may change.
  BoxList,
  LaterKeyPlace,
  Length,
  IntegerAt,
  FractionAt,
  ListAt,
  BoxedAt,
};

// These change lists, or wait for other threads, and so are statements.
enum class Routine {
  NewList,
  Set,
  Overwrite,
  Reserve,
  Add,
  Pop,
  Shift,
  Reach,
  Resize,
  Splice,
  Repeat,
  Sort,
  AddEntries,
  Merge,
  // These are between the host code and the runtime that it offers loops to.
  Pass,
  Offer,
  Take,
  Fetch,
  // These are where the threads of a block meet.
  SyncThreads,
  Shuffle,  // value, lane or distance, width
  ShuffleUp,
  ShuffleDown,
  ShuffleXor,
  Ballot,  // condition
};

inline bool reads_lists(Intrinsic intrinsic) { return intrinsic >= Intrinsic::BoxList; }
inline bool may_fail(Routine routine) {
  if (routine >= Routine::Pass) return routine == Routine::Fetch;
  return routine != Routine::Set && routine != Routine::Overwrite && routine != Routine::Add &&
         routine != Routine::Pop && routine != Routine::Shift;
}

}  // namespace percuda::ir
