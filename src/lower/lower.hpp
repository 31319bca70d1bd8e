#pragma once

#include <vector>

#include "src/core/core.hpp"
#include "src/lower/names.hpp"

namespace percuda {

enum class KernelForm { Grid, Plain };
// Where `rand` takes its numbers from. A grid kernel needs Philox, which has a stream for each cell.
enum class RandomSource { Perl, Philox };

struct LoweringOptions {
  KernelForm form = KernelForm::Plain;
  RandomSource random = RandomSource::Perl;
  std::vector<int> block;      // The threads of a block along each axis, if the kernel fixes them.
  bool needs_aliases = false;  // Even if copies might do.
};

// Throws for a name that means nothing, and for Perl outside the subset, with a note for each further place.
core::Kernel lower(const NamedSub& kernel, const LoweringOptions& options, Names& names);

}  // namespace percuda
