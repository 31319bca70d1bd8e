#pragma once

// Lists become dense arrays, which is all that a grid knows. A list that was there before the loop is packed
// with its rows into one rectangle. One that an iteration makes becomes a private array and a length. What is
// pushed goes into a buffer, at a cursor. Wherever a list would behave otherwise than its array, the code
// bails out.

#include <optional>

#include "src/parallel/draft.hpp"

namespace percuda::parallel {

// The draft's statements start at `first`, behind its prologue. Unless the lists `may_grow`, the statements
// bail out where one would.
std::optional<Refusal> make_lists_dense(Draft& draft, std::size_t first, bool may_grow);

// Has the loop make a list of its own in place of each that an iteration empties before it does anything else
// with it.
void privatise_scratch_lists(Draft& draft, ir::Block& iteration);

}  // namespace percuda::parallel
