#pragma once

#include "runtime/perl/glue/dense.hpp"

namespace percuda::perl {

// Elements that have reached the host. All that can fail is done in the constructor, so that a call can fetch
// each of its results before it changes any of the caller's arrays.
class Fetched {
 public:
  // The arrays must outlive this; `defined` may be null.
  Fetched(percuda_array* values, percuda_array* defined);

  // Fills an empty array, or one that read_nested has passed as written. Its rows and elements stay the
  // same Perl values, and an element that already holds its number is left alone.
  void write_to(pTHX_ AV* array) const;

 private:
  ArrayHandle widened_;  // C++ has no half floats.
  percuda_array* values_;
  const std::byte* elements_;
  const std::uint8_t* defined_;
};

// The same for a list of numbers that no one type holds.
void write_mixed(pTHX_ AV* array, const percuda_list* list);

}  // namespace percuda::perl
