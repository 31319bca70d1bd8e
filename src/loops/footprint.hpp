#pragma once

// The elements that some code touches, with each subscript as an expression in what the variables held
// before it, and in symbols: made-up variables that stand for a loop's counter or for any other value.

#include "src/core/combiner.hpp"
#include "src/loops/counted.hpp"

namespace percuda::loops {

bool is_symbol(VariableId variable);

// A loop, or an axis of a Nest.
struct Level {
  std::optional<std::size_t> parent;
  std::optional<Range> range;
  VariableId trip;  // The symbol for how many trips it has made.
  bool is_parallel = false;
  double operations = 0;  // Of one trip, without those of the loops inside it.
};

struct Touch {
  enum class Mode { Read, Write, Update };

  Path path;
  Mode mode;
  std::optional<Combiner> combiner;  // Of an update that any order gives the same result.
  Span span;
  std::optional<std::size_t> level;
  bool is_sure = false;  // It happens on every trip of the loops around it.
  // It is a read of what the same trip has surely written, or that only takes hold of a row.
  bool is_covered = false;
  bool makes_row = false;  // If it finds none.
};

struct Footprint {
  std::vector<Level> levels;  // Each after its parent.
  std::vector<Touch> touches;
  Variables written;
  Variables measured;  // Arrays whose shapes show, other than by their elements.
  // Arrays that the code makes.
  Variables local;
  // Reads that may find what the same trip has written.
  std::set<const Expr*> late_reads;
  // What the variables that it assigns hold at its end.
  std::map<VariableId, ExprPtr> last_values;

  bool is_inside(std::optional<std::size_t> level, std::size_t outer) const;
  // Whether an array that is too short or ragged can be padded with undef, and trimmed afterwards.
  bool may_pad(VariableId array) const;
  // The most subscripts that the array is given.
  std::size_t rank_by_use(VariableId array) const;
  // Whether it may see what the array held before.
  bool reads_old(VariableId array) const;
};

// Throws StaysSerial if it cannot tell which array a subscript is applied to.
Footprint find_footprint(const Block& block, const Names& names);

}  // namespace percuda::loops
