#pragma once

// Between the two forms of a Perl array: nested lists, and a rectangle of numbers in one block of memory.

#include <cstddef>

#include "runtime/runner/argument.hpp"

namespace percuda::runtime {

ListPtr to_list(const UntypedArray& rectangle);
// Element `index` of a rectangle of one dimension, or else a copy of that row.
Argument item_of(const UntypedArray& rectangle, std::size_t index);

// Null if the list is ragged, holds anything but numbers and undef, or mixes fractions with integers that no
// double equals. Text that looks like a number counts as one.
UntypedArrayPtr to_rectangle(const List& list);

// A grid kernel may leave fractions among 128-bit integers: see `pc::pack_number`. Only `to_list`, `item_of`
// and `assign` can read such a rectangle.
bool has_boxed_fractions(const UntypedArray& rectangle);

// Gives the list, and the rows that it has, the elements of a rectangle that was made from it.
void assign(List& list, const UntypedArray& rectangle);

}  // namespace percuda::runtime
