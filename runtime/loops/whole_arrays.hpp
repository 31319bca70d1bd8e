#pragma once

// Offers that one operation of runtime/collective answers, with no grid around it.

#include "runtime/loops/operands.hpp"

namespace percuda::loops {

// Gives the total after that many trips. Nothing, with nothing changed, if the lent arrays are not such that
// the sums can go straight from one into the other.
Scalar run_bare_scan(LoopCall& call, const BareScan& scan, Operands& operands, const Frame& frame,
                     Number start, std::int64_t trips, cuda::Device* device);

pc::Answer answer_sort(LoopCall& call, const Sorting& sorting);

// False leaves it to the heap.
bool sort_list(LoopCall& call, pc::List& list, bool downwards);

}  // namespace percuda::loops
