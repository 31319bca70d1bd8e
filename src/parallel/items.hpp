#pragma once

// A list's items as the elements of a dense array. Holes keep their bits. A boxed item is its bits and its
// tag, along one more axis. An array of I32 is for small integers, and has its least value for a hole.

#include "src/parallel/offload.hpp"
#include "src/parallel/shorthand.hpp"

namespace percuda::parallel {

inline Storage storage_for(Holds holds) { return holds == Holds::Fractions ? Storage::F64 : Storage::I64; }
inline int axes_of_item(Holds holds) { return holds == Holds::Boxed ? 1 : 0; }

ExprPtr hole_for(Holds holds);
Holds holds_for(const ir::Type& item);
// The intrinsic that loads such an item.
ExprPtr item_in(const ExprPtr& list, const ExprPtr& index, Holds holds);
ExprPtr is_hole(const ExprPtr& item);
// Of a boxed item.
ExprPtr is_reference(const ExprPtr& item);
// The item that the test asks about, if it is that for a hole in a list of numbers; else null.
ExprPtr tested_for_hole(const ir::Expr& test);

bool has_small_items(const ir::Expr& array);
// `known` is what the item may be, if it is an integer.
ExprPtr load_item(const ExprPtr& array, const ExprPtr& index, Holds holds,
                  ir::Range known = ir::range_of(Primitive::I64));
// The item is a variable or a constant.
Block store_item(const ExprPtr& array, const ExprPtr& index, const ExprPtr& item, Span span);
// An item of a list of numbers as one of a wider kind. `checks` gets what must hold for that to be exact.
ExprPtr widened_item(const ExprPtr& item, Holds holds, Block& checks, Span span);

}  // namespace percuda::parallel
