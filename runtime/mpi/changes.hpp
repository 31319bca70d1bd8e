#pragma once

#include "runtime/array/array.hpp"
#include "runtime/mpi/world.hpp"

namespace percuda::mpi {

// The bits that the ranks have changed in their copies of one array. No two cells store into one element, so
// these can be put together with no knowledge of which cell has which.
//
// If ranks have mostly changed different pages, those pages are gathered. Otherwise, as after a scatter, the
// whole arrays are reduced, so that the leader never receives much more than one array.
class Changes {
 public:
  // All ranks make one together. `own` is this rank's copy, and is used up. `original` is null for zeros.
  Changes(World& world, runtime::ArrayPtr own, runtime::Array* original);

  // On the leader.
  void apply_to(runtime::Array& original) const;

 private:
  Gathered pages_;
  runtime::ArrayPtr reduced_;  // Unless pages were gathered.
};

}  // namespace percuda::mpi
