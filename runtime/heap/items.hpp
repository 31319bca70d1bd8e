#pragma once

// A list's items as boxed values, whatever it holds. None of this counts references.

#include <cstddef>

#include "src/prelude/list.hpp"
#include "src/support/number.hpp"

namespace percuda::runtime {

inline std::size_t item_size(const pc::List& list) {
  return list.holds == pc::Holds::Boxed ? sizeof(pc::Boxed) : sizeof(pc::i64);
}
inline bool may_hold_lists(const pc::List& list) { return list.holds >= pc::Holds::Lists; }

// Whether it has more than one counted reference, apart from the one that keeps an argument alive.
inline bool is_shared(const pc::List& list) {
  return list.references > (list.origin == pc::Origin::Kernel ? 1U : 2U);
}

// Null unless the item is a reference. The list may hold those.
inline pc::List* referent_at(const pc::List& list, pc::i64 index) {
  return list.holds == pc::Holds::Lists ? list.at<pc::List*>(index) : pc::referent(list.at<pc::Boxed>(index));
}

pc::Boxed boxed_item(const pc::List& list, pc::i64 index);
// False, with nothing stored, for an integer that the list cannot hold exactly.
[[nodiscard]] bool put_item(pc::List& list, pc::i64 index, pc::Boxed value);

inline void put_holes(pc::List& list, pc::i64 begin, pc::i64 end) {
  const auto fill = [&]<class Item>(Item item) {
    for (Item *at = &list.at<Item>(begin), *last = at + (end - begin); at < last; ++at) *at = item;
  };
  switch (list.holds) {
    case pc::Holds::Integers: return fill(pc::integer_hole);
    case pc::Holds::Fractions: return fill(pc::fraction_hole());
    case pc::Holds::Lists: return fill(pc::no_list());
    default: return fill(pc::Boxed{0, list.is_hash ? pc::Tag::Missing : pc::Tag::Undef});
  }
}

// The compact form of a Perl array has doubles for small integers too.
pc::Boxed among_doubles(double item);
pc::Boxed boxed(const Scalar& scalar);
// Only for a number or undef.
Scalar unboxed(pc::Boxed value);

}  // namespace percuda::runtime
