#pragma once

#include <functional>

#include "src/parallel/shorthand.hpp"
#include "src/prelude/boxed.hpp"

namespace percuda::parallel {

inline ExprPtr tag_word(pc::Tag tag) { return word(static_cast<pc::i64>(tag)); }

// A boxed value as three plain numbers, which fit in SIMD lanes. Those that nothing needs are pruned later.
struct BoxParts {
  ExprPtr bits;
  ExprPtr tag;
  ExprPtr number;  // As a double, if it is a number; zero if it is undef.

  // With no call of an intrinsic, where the value is plainly a number, a string or undef.
  static BoxParts of(const ExprPtr& boxed);
  // Of an item that may be a hole, which is then missing.
  static BoxParts of_item(const ExprPtr& item);
  static BoxParts choice(const ExprPtr& condition, const BoxParts& one, const BoxParts& other);

  ExprPtr box() const { return ir::call(Intrinsic::Box, {bits, tag}); }
  // What the intrinsic gives for the box, or null if that takes the box itself.
  ExprPtr unboxed_by(Intrinsic intrinsic) const;
};

// The I64 or the F64 that the value boxes, if it is plainly one; else null.
ExprPtr number_boxed_by(const ir::Expr& boxed);

// Replaces each variable that gets one box, of words at hand, with its bits and its tag. A grid that only
// takes boxes apart is then left with plain numbers.
void split_boxes(ir::Kernel& kernel);

}  // namespace percuda::parallel
