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
  // `own` is this rank's copy, and is used up. `original` is null for zeros.
  Changes(runtime::ArrayPtr own, runtime::Array* original);

  // All ranks call it together.
  void collect(World& world);
  // On the leader, after that.
  void apply_to(runtime::Array& original) const;

 private:
  runtime::ArrayPtr flips_;           // Of this rank; after `collect` of all, or null if pages were gathered.
  std::vector<std::size_t> changed_;  // The numbers of the pages that this rank has changed.
  Gathered pages_;
};

}  // namespace percuda::mpi
