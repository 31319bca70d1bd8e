#pragma once

#include <cstdint>

#include "src/analysis/call_shape.hpp"
#include "src/ir/ir.hpp"

namespace percuda::ir {

// One cell's use of an element.
struct Touch {
  // The last two are the atomic functions of a block-level kernel.
  enum class Mode : std::uint8_t { None, Read, Write, Update, Atomic, Swap };

  Mode mode = Mode::None;
  Combiner combiner = Combiner::Sum;
  std::uint64_t cell = 0;
  const Span* span = nullptr;
};

inline const char* verb_for(Touch::Mode mode) {
  return mode == Touch::Mode::Read ? "reads" : mode == Touch::Mode::Write ? "writes" : "updates";
}

// Adds a touch to the element's record, which needs to keep only its first cell. Cells come in order.
// False if that is a race.
inline bool record_touch(Touch& record, const Touch& touch) {
  const bool commutes =
      record.mode == touch.mode && record.combiner == touch.combiner && touch.mode != Touch::Mode::Write;
  if (commutes) return true;
  if (record.mode != Touch::Mode::None && record.cell != touch.cell) return false;
  if (record.mode == Touch::Mode::None) {
    record = touch;
  } else if (record.mode != Touch::Mode::Write) {
    record = {Touch::Mode::Write, {}, touch.cell, touch.mode == Touch::Mode::Read ? record.span : touch.span};
  }
  return true;
}

[[noreturn]] void fail_race(const Kernel& kernel, const CallShape& call, ArrayId array, std::int64_t offset,
                            const Touch& earlier, const Touch& later);

// Throws Code::Race if the first few cells race whatever the arrays hold. It follows each cell as far as
// its path does not depend on their elements. It leaves block-level kernels to the interpreter.
void refuse_provable_races(const Kernel& kernel, const CallShape& call);

}  // namespace percuda::ir
