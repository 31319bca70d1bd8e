#pragma once

// Sampling a texture. Element `i` lies at the coordinate `i`.

#include "src/prelude/array.hpp"
#include "src/prelude/numbers.hpp"

namespace pc {

template <class Real>
PC_FUNCTION Real rounded_down(Real value) {
  const Real whole = truncate(value);
  return whole > value ? whole - 1 : whole;
}

// The coordinate that gives the same sample, from 0 up to and not including the extent. NaN is taken as 0.
template <class Real>
PC_FUNCTION Real within_texture(Real at, Real extent, bool is_linear, bool wraps) {
  if (!is_linear) at = rounded_down(at + static_cast<Real>(0.5));
  if (!wraps) return at > extent - 1 ? extent - 1 : at > 0 ? at : 0;
  if (at < 0 || at >= extent) at -= mul(rounded_down(at / extent), extent);
  return at > 0 && at < extent ? at : 0;
}

// Without a GPU the weights are exact. `element` gives the one at an offset, as a double.
template <class Real, class Index, class Element>
PC_FUNCTION float interpolate(Element element, const Index* extents, const Real* coordinates, int rank,
                              bool is_linear, bool wraps) {
  double sum = 0;
  for (int corner = 0; corner < (is_linear ? 1 << rank : 1); ++corner) {
    double weight = 1;
    i64 offset = 0;
    for (int axis = 0; axis < rank; ++axis) {
      const Real at = within_texture(coordinates[axis], static_cast<Real>(extents[axis]), is_linear, wraps);
      const auto below = static_cast<i64>(at);
      const double beyond = at - static_cast<Real>(below);
      const bool is_above = (corner >> axis & 1) != 0;
      weight *= is_above ? beyond : 1 - beyond;
      offset = offset * extents[axis] + (!is_above ? below : below + 1 < extents[axis] ? below + 1 : 0);
    }
    if (weight != 0) sum += weight * element(offset);
  }
  return static_cast<float>(sum);
}

template <bool IsLinear, bool Wraps, class Element, int Rank, class Index, class Real, class... Reals>
PC_FUNCTION float sample(const Array<Element, Rank, Index>& texture, Real first, Reals... others) {
  const Real coordinates[] = {first, others...};  // NOLINT(modernize-avoid-c-arrays): no system headers here.
  const auto element = [&](i64 offset) -> double { return static_cast<float>(texture.data[offset]); };
  return interpolate(element, texture.extent, coordinates, Rank, IsLinear, Wraps);
}

}  // namespace pc
