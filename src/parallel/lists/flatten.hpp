#pragma once

#include <optional>

#include "src/parallel/draft.hpp"

namespace percuda::parallel {

// Takes out of a draft the lists that are no rectangles, and leaves the others to dense_lists.hpp:
//
// - Shared lists and hashes that the loop only reads go into an image, whatever their shape.
// - A field that it stores in each record of an array, and a hash that it updates by key, become views.
// - What an iteration makes for itself becomes variables if it can, and else goes into an arena.
//
// With `needs_arena`, so do the private lists that might have been dense. `first` is the loop's place in the
// body, and is kept up to date.
std::optional<Refusal> flatten_lists(Draft& draft, std::size_t& first, bool needs_arena);

}  // namespace percuda::parallel
