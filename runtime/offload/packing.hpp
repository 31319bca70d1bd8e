#pragma once

// Between a plain kernel's lists and the dense arrays that grids work on.

#include <optional>

#include "runtime/array/array.hpp"
#include "runtime/heap/constant_rows.hpp"
#include "src/parallel/offload.hpp"
#include "src/prelude/list.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::offload {

// The shape that the list would have if all its rows were like one of them. It takes no time.
runtime::Shape apparent_shape(const pc::List& list, const parallel::PackedList& how);
// Nothing unless the list can be packed so. Each of its rows is shown to `visit`.
std::optional<runtime::Shape> shape_of(const pc::List& list, const parallel::PackedList& how,
                                       FunctionRef<void(const pc::List&)> visit);

// Their own memory. Null unless they are a rectangle of such items.
runtime::ArrayPtr lend_rows(const runtime::ConstantRows& rows, const parallel::PackedList& how);

// The shape is at least that of the list. Unless it `will_change`, the array may be the list's own memory.
runtime::ArrayPtr pack(const pc::List& list, const parallel::PackedList& how, const runtime::Shape& shape,
                       bool will_change);
bool has_holes(runtime::Array& items, parallel::Holds holds);
// Puts zeros in place of the holes, and gives an array of I32 that has a zero for each of them and else a
// one.
runtime::ArrayPtr fill_holes(runtime::Array& items, parallel::Holds holds);
// The reverse, for each item that is still zero, and marked with a zero.
void restore_holes(runtime::Array& items, runtime::Array& marks, parallel::Holds holds);

// These give false if the heap has failed.
[[nodiscard]] bool unpack(runtime::Array& items, const parallel::PackedList& how, pc::List& list);
[[nodiscard]] bool append_items(runtime::Array& items, pc::List& list);
[[nodiscard]] bool put_rows(runtime::Array& rows, runtime::Array& lengths, const parallel::ListOutput& how,
                            pc::List& list);

// Leaves the array where it is.
void read_bytes(runtime::Array& array, std::size_t offset, std::span<std::byte> bytes);

}  // namespace percuda::offload
