#pragma once

// Between a plain kernel's lists and the dense arrays that grids work on.

#include <optional>
#include <vector>

#include "runtime/array/array.hpp"
#include "src/prelude/list.hpp"

namespace percuda::loops {

struct Dense {
  runtime::ArrayPtr values;
  runtime::ArrayPtr defined;  // Null if no element is undef.
  bool is_typed = false;
  bool holds_text = false;
  bool is_blank = false;  // Nothing has been put in it, so it may be made anew in any storage.
};

// What a list and its rows hold.
struct Inventory {
  runtime::Shape shape;  // Of the longest at each depth.
  std::vector<pc::List*> lists;
  std::optional<pc::Holds> innermost;
  Storage storage = Storage::I64;
  bool holds_text = false;
  bool has_undef = false;
  bool is_ragged = false;
};

// The shape that the list would have if all its rows were like the first. It takes no time.
runtime::Shape apparent_shape(const pc::List& list);

// Nothing unless it has that rank, and either numbers or strings at the bottom.
std::optional<Inventory> take_inventory(pc::List& list, std::size_t rank);

// What the list lacks of the shape is undef. Unless it `will_change`, the array may be the list's own memory.
Dense gather(pc::List& list, const Inventory& found, const runtime::Shape& shape, bool will_change);

// Whether the items of such lists are, byte for byte, elements in that storage.
bool are_alike(pc::Holds holds, Storage storage);
// Whether lists of that kind can hold the elements exactly.
bool fits(const Dense& array, pc::Holds holds);

// These give false if the heap has failed. New rows hold `rows`.
// The reverse of `gather`: each list grows as far as its last element that is defined.
[[nodiscard]] bool scatter(const Dense& array, pc::List& list, pc::Holds rows);
// Puts the elements, or new rows of them, at `place` and after.
[[nodiscard]] bool put(const Dense& array, pc::List& list, std::int64_t place, pc::Holds rows);

Scalar number_in(pc::Boxed boxed);
// A whole number is boxed as an integer, as the host may expect one.
pc::Boxed boxed_for_host(const Scalar& number);

}  // namespace percuda::loops
