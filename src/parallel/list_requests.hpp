#pragma once

// Between the steps of a serial loop, the runtime keeps the lists of numbers that parallel loops have used in
// arrays, which may be on a GPU. Such a list has its length, but its items may be stale. So the host code
// asks for them before it uses them, and has the runtime give up all lists when the loop ends.

#include <set>

#include "src/parallel/parallelise.hpp"

namespace percuda::parallel {

// These take the place of an offload's number.
enum class ListRequest : std::int64_t {
  Read = -1,  // These two have the list's address for a size, or zero for all lists.
  Write = -2,
  Copy = -3,  // Gives the first operand the items of the second. The answer says whether it has.
};

// Gives the offloads after which the runtime may keep lists.
std::set<std::size_t> add_list_requests(Parallelised& code);

}  // namespace percuda::parallel
