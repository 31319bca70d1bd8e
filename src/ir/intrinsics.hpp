#pragma once

// The prelude's functions on strings, boxed values and lists, as the tree calls them.

namespace percuda::ir {

// These have no effect. Each is the prelude's function of the like name; an array operand gives its elements.
enum class Intrinsic {
  Sample,  // texture, and a fraction for each of its dimensions
  Uniform,
  Drand48At,  // start, draws
  Box,        // bits, tag
  BoxUndef,
  BoxInteger,
  BoxFraction,
  BoxText,
  BoxArray,
  MayBeSame,  // Guards a copy against a store to its original. It is never the program's own `==`.
  TagOf,
  UnboxSigned,
  UnboxInteger,
  UnboxFraction,
  UnboxText,
  PackNumber,
  UnpackNumber,
  HasBytes,
  TextLength,
  TextByte,
  IsTrue,
  TextCompare,
  TextFind,
  TextCount,
  Substring,
  KeyPlace,
  PlaceInTable,
  NumberIn,
  LeadingNumberIn,
  // These are the number tower.
  BoxedAdd,
  BoxedSubtract,
  BoxedMultiply,
  BoxedDivide,
  BoxedModulo,
  BoxedPower,
  BoxedNegate,
  BoxedAbsolute,
  BoxedTruncate,
  BoxedSum,
  BoxedProduct,
  BoxedOrder,
  ModulusSize,
  Saturated,
  MayHideInteger,

  BoxMissing,
  FractionHole,
  IsFractionHole,
  // The rest are only for the host.
  Least,
  Greatest,
  NoList,
  IsList,
  UnboxList,
  BoxList,
  BoxAlias,
  CellIn,
  StoreRule,
  ClassOfArray,
  Unaliased,
  PlaceInHash,
  KeyCount,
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
  AddKey,
  DeleteKey,
  BlessArray,

  // These build strings. See passes/collect_strings.hpp for the last two.
  CallHost,
  BuildText,
  TextsSince,
  CollectTexts,
  // These are between the host code and the runtime. See parallel/offload.hpp.
  Pass,     // place, value
  Offload,  // number, size
  Take,     // place
  Fetch,    // array, whether for writing, elements
  // These are what an offload's control code asks for, besides Pass. An array is its number.
  Locate,     // array, operand, rank, axis: gives that subscript of the row that the operand is
  Allocate,   // array, extents: a packed list only grows
  HasHoles,   // array
  IsOnGpu,    // any number: gives whether the parts run on a GPU
  Measure,    // array, axis
  Peek,       // array, subscripts: zero if they are out of bounds
  Poke,       // array, subscripts, value
  Launch,     // part, inputs
  Scan,       // values, first, sums, first, count, start, whether inclusive: gives the total
  SortArray,  // values, target, whether downwards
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
  return intrinsic == BoxList || intrinsic == Unaliased || intrinsic == PlaceInHash ||
         intrinsic == KeyCount || intrinsic == Length || intrinsic == IntegerAt || intrinsic == FractionAt ||
         intrinsic == ListAt || intrinsic == BoxedAt || intrinsic == ClassOfArray;
}

inline bool may_fail(Routine routine) {
  using enum Routine;
  return routine == NewList || routine == Reserve || routine == Reach || routine == Resize ||
         routine == Splice || routine == Repeat || routine == Sort || routine == AddEntries ||
         routine == Merge || routine == DeleteKey || routine == CallHost || routine == Fetch;
}

}  // namespace percuda::ir
