#pragma once

// Sorts of numbers. Each gives false, with nothing changed, if serial code must do it.

#include "runtime/offload/appraisal.hpp"

namespace percuda::offload {

struct Sorter {
  const Appraiser& appraiser;
  Launcher& launcher;

  bool sort(Buffers& buffers, ir::ArrayId values, ir::ArrayId target, bool downwards) const;
  bool sort(pc::List& list, bool downwards) const;
};

}  // namespace percuda::offload
