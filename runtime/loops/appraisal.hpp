#pragma once

#include "runtime/loops/operands.hpp"

namespace percuda::loops {

// Whether an offer is worth taking.
struct Appraisal {
  bool is_wanted = false;
  bool may_add_fractions = false;
  // If it is not wanted, by how much the loop must have grown to be offered again.
  double patience = 1;
};

Appraisal appraise(LoopCall& call, std::size_t plan, Operands& operands, const Geometry& geometry);

}  // namespace percuda::loops
