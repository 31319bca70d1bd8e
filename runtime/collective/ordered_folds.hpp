#pragma once

// Folds of fractions that give the bits of the serial loop, with the element rounded at each step. Terms are
// F32 or F64. Each fold has ended when it returns.

#include "runtime/collective/primitives.hpp"
#include "src/prelude/ordered_sum.hpp"

namespace percuda::collective {

// How a term changes an element.
struct Update {
  pc::ordered::Operation operation = pc::ordered::Operation::Sum;
  bool is_single = false;  // It is computed in 32 bits, whatever the element's storage.
};

inline bool has_parallel_sum(Update update, Storage target) {
  return update.operation == pc::ordered::Operation::Sum && target != Storage::F16;
}

// Adds the terms to one element of an F32 or F64 array.
void sum_in_order(Stretch terms, runtime::Array& target, std::size_t offset, bool is_single, Place place);
// Gives the total. The sums are F64, and may take the place of the terms.
double prefix_sums_in_order(Stretch terms, double start, Scan scan, Stretch sums, Place place);

// Compiles what such a sum needs, which takes about a second unless it is in the disk cache.
void prepare_sum(Storage terms, Storage target, bool is_single, devices::Device& device);

// Any update of one element. Only a sum can use more than one thread.
void fold_in_order(Stretch terms, Update update, runtime::Array& target, std::size_t offset, Place place);
// Updates of computed elements, by the first `count` of the F64 terms. Each has a U64 key, as
// prelude/ordered_sum.hpp describes it. A term whose offset is past the end is left out. Both lists may be
// rearranged.
void fold_by_key(runtime::Array& keys, runtime::Array& terms, std::size_t count, Update update,
                 runtime::Array& target, Place place);

}  // namespace percuda::collective
