#pragma once

#include <concepts>
#include <type_traits>

namespace percuda {

// How many parts of that size it takes to cover the whole.
template <std::integral Count>
constexpr Count parts_of(Count whole, std::type_identity_t<Count> part) {
  return (whole + part - 1) / part;
}

}  // namespace percuda
