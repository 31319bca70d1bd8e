#pragma once

// Making and reading a List, whichever form it has.

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "runtime/runner/argument.hpp"

namespace percuda::runtime {

std::size_t length_of(const List& list);
Argument item_of(const List& list, std::size_t index);

// Keeps the most compact form that holds every item exactly.
void append(List& list, Argument item);
ListPtr list_of(std::vector<Argument> items);

// Of two entries with one key, the later wins, as in Perl.
HashPtr hash_of(std::vector<std::pair<std::string, Argument>> entries);

}  // namespace percuda::runtime
