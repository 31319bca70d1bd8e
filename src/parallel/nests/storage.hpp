#pragma once

// Gives values more memory than the text does, so that fewer iterations have to wait for each other.

#include "src/parallel/nests/steps.hpp"

namespace percuda::parallel::nests {

// A scratch array that each iteration of the outer loops fills before it reads it gets a row for each of
// them. The last row is copied back at the end.
bool privatise_scratch_arrays(const Site& site, Nest& nest);

// A statement that overwrites what its earlier iterations have read, and reads only what was there before the
// nest, reads a copy. Gives the steps that make the copies.
Steps read_from_copies(const Site& site, Nest& nest, std::deque<Statement>& copiers);

// Each scalar that is not used within single cells becomes an array. Gives the code that goes after the
// steps.
Block expand_scalars(const Site& site, Nest& nest, const Steps& steps);

// Over all the statement's counters.
Step grid_over(const Site& site, const Statement& statement, const isl::set& context);

}  // namespace percuda::parallel::nests
