#pragma once

#include <map>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::schedule {

// An array that a nest only adds to, so that a block of GPU threads can gather the amounts in bins of its
// own.
struct Histogram {
  struct Addition {
    ir::ExprPtr amount;    // An F64 or a U64; null if it never suits the bins.
    ir::ExprPtr opposite;  // If not null, the amount suits them only where this is zero.
  };

  ir::ArrayId array;
  bool has_fractions = false;  // Bins are doubles, or else have 32 bits.
  // Whether a bin may pass 32 bits in a block of prelude/tree.hpp's `most_cells_of_block`.
  bool may_carry = true;
  std::map<ir::VariableId, Addition> additions;  // By the `old` of each Update.
  // Adds `amount` to the element at `offset` from the array's start.
  ir::VariableId offset{};
  ir::VariableId amount{};

  std::size_t bytes_of_bin() const { return has_fractions ? 8 : 4; }
  ir::Block flush;
};

std::vector<Histogram> find_histograms(ir::Kernel& kernel, const ir::Parallel& nest);

}  // namespace percuda::schedule
