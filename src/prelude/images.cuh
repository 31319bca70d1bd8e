#pragma once

// Textures and surfaces. One of a single dimension is an image with one row.

#include "src/prelude/texture.hpp"

namespace pc {

// Its borders are clamped. The hardware wraps only coordinates that go from 0 to 1, which are too coarse for
// a large texture.
template <class Element, int Rank, class Index>
struct Texture {
  cudaTextureObject_t handle;
  Index extent[Rank];

  __device__ float fetch(const float (&at)[Rank]) const {
    const auto centre = [&](int back) { return back < Rank ? at[Rank - 1 - back] + 0.5f : 0.5f; };
    return Rank == 3 ? tex3D<float>(handle, centre(0), centre(1), centre(2))
                     : tex2D<float>(handle, centre(0), centre(1));
  }

  // Past the last element along this axis or a later one, it blends in the first.
  template <int Axis = 0>
  __device__ float fetch_wrapped(const float (&at)[Rank]) const {
    if constexpr (Axis == Rank) {
      return fetch(at);
    } else {
      const float last = fetch_wrapped<Axis + 1>(at);
      const float beyond = at[Axis] - static_cast<float>(extent[Axis] - 1);
      if (beyond <= 0) return last;
      float start[Rank];
      for (int axis = 0; axis < Rank; ++axis) start[axis] = axis == Axis ? 0 : at[axis];
      return (1 - beyond) * last + beyond * fetch_wrapped<Axis + 1>(start);
    }
  }
};

// The hardware filters integers only as fractions of their greatest value.
template <class Element>
constexpr float texel_scale = 1;
template <>
constexpr float texel_scale<const u8> = 255;
template <>
constexpr float texel_scale<const u16> = 65535;

template <bool IsLinear, bool Wraps, class Element, int Rank, class Index, class Real, class... Reals>
__device__ float sample(const Texture<Element, Rank, Index>& texture, Real first, Reals... others) {
  const Real coordinates[] = {first, others...};
  float at[Rank];
  for (int axis = 0; axis < Rank; ++axis) {
    at[axis] = within_texture(coordinates[axis], static_cast<Real>(texture.extent[axis]), IsLinear, Wraps);
  }
  const float value = IsLinear && Wraps ? texture.fetch_wrapped(at) : texture.fetch(at);
  if constexpr (texel_scale<Element> == 1) return value;
  return IsLinear ? mul(value, texel_scale<Element>) : ::rintf(value * texel_scale<Element>);
}

// A surface of that many `Dimensions`, or one of its rows, or at rank 0 an element to store to.
template <class Element, int Rank, class Index, int Dimensions>
struct Surface {
  cudaSurfaceObject_t handle;
  Index extent[Rank == 0 ? 1 : Rank];
  int x, y, z;  // The subscripts so far, from the last.

  __device__ auto operator[](Index index) const {
    Surface<Element, Rank - 1, Index, Dimensions> part{handle, {}, static_cast<int>(index), x, y};
    for (int axis = 1; axis < Rank; ++axis) part.extent[axis - 1] = extent[axis];
    return part;
  }

  __device__ void operator=(Element value) const {
    const int bytes = x * static_cast<int>(sizeof value);
    if constexpr (Dimensions == 3) {
      surf3Dwrite(bits_of(value), handle, bytes, y, z);
    } else {
      surf2Dwrite(bits_of(value), handle, bytes, y);
    }
  }
};

}  // namespace pc
