#pragma once

// The prelude's functions on strings, boxed values and lists, as the tree calls them.

namespace percuda::ir {

// These have no effect. Each is the prelude's function of the like name; an array operand gives its elements.
enum class Intrinsic {
  Sample,  // texture, and a fraction for each of its dimensions
  Uniform,
  Drand48At,  // start, draws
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

// Whether it reads what a Routine may change.
inline bool reads_lists(Intrinsic intrinsic) {
  using enum Intrinsic;
  return intrinsic == BoxList || intrinsic == LaterKeyPlace || intrinsic == Length ||
         intrinsic == IntegerAt || intrinsic == FractionAt || intrinsic == ListAt || intrinsic == BoxedAt;
}

inline bool may_fail(Routine routine) {
  using enum Routine;
  return routine == NewList || routine == Reserve || routine == Reach || routine == Resize ||
         routine == Splice || routine == Repeat || routine == Sort || routine == AddEntries ||
         routine == Merge || routine == Fetch;
}

}  // namespace percuda::ir
