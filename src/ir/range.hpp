#pragma once

#include <algorithm>

#include "src/support/number.hpp"

namespace percuda::ir {

// The integers from `least` to `greatest`; none if they are the wrong way round.
struct Range {
  Int128 least = 1;
  Int128 greatest = 0;

  static constexpr Range just(Int128 value) { return {value, value}; }
  constexpr bool empty() const { return least > greatest; }
  constexpr bool is_single() const { return least == greatest; }
  constexpr bool contains(Int128 value) const { return least <= value && value <= greatest; }
  constexpr bool within(Range outer) const {
    return empty() || (outer.least <= least && greatest <= outer.greatest);
  }
  constexpr bool operator==(const Range&) const = default;
};

constexpr Range hull(Range one, Range other) {
  if (one.empty()) return other;
  if (other.empty()) return one;
  return {std::min(one.least, other.least), std::max(one.greatest, other.greatest)};
}

constexpr Range overlap(Range one, Range other) {
  return {std::max(one.least, other.least), std::min(one.greatest, other.greatest)};
}

}  // namespace percuda::ir
