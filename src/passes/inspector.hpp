#pragma once

// Finds, just before a grid runs, what could not be proved of it: whether its cells race, and whether they
// really share the elements that they update. The inspector is a slice of the grid that only computes
// subscripts, and it needs no atomic operations.
//
// An array has a shadow for each way in which it is used: read, written, or updated by one combiner. In a
// first run, each use marks its element's shadow with the cell's number, and some cell's mark stays. In a
// second, each use looks at the shadows of the ways that it conflicts with. Two cells conflict if and only if
// one of them finds another's mark there.

#include <optional>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::ir {

struct Inspector {
  struct Shadow {
    ArrayId marks;  // Of rank 1, with a zero for each element of the other.
    ArrayId of;
  };

  // Its last input is 0 for the first run and 1 for the second. It is a slice: see slice.hpp.
  Kernel kernel;
  std::vector<Shadow> shadows;
  // I32 zeros, one for each of the grid's arrays and one more. The second run puts a 1 at the number of an
  // array if two cells update one of its elements, and in the last if there is a race.
  ArrayId findings{};
  std::vector<ArrayId> updated;  // The arrays for which that is found out.
  bool looks_for_races = false;
  bool reads_elements = false;  // Otherwise the findings depend only on shapes and on these inputs.
  std::vector<std::size_t> inputs_read;
};

// Of a typed grid. Nothing if there is nothing to find, or the kernel is `fast` or block-level.
std::optional<Inspector> make_inspector(const Kernel& grid);

}  // namespace percuda::ir
