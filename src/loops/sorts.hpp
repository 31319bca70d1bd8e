#pragma once

#include "src/loops/tree.hpp"

namespace percuda::loops {

// The operands of the offer of a sort, in order. The target gets the source's elements in place of its own.
enum SortOperand : std::size_t { sort_source, sort_target, sort_threshold };

struct Sorting {
  bool downwards;
};

// Offers each numeric sort of one whole array, so that a typed one need not become a list first. The offers
// are numbered from `first_number`, in the order of the result.
std::vector<Sorting> offer_sorts(Block& body, Names& names, std::size_t first_number, int least_length);

}  // namespace percuda::loops
