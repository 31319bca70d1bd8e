#pragma once

#include "src/prelude/base.hpp"

namespace pc {

// A dense array or one of its rows. The offset stays apart from the pointer so that it can be 32-bit.
template <class Element, int Rank, class Index>
struct Array {
  Element* data;
  Index extent[Rank];  // NOLINT(modernize-avoid-c-arrays): no system headers here.
  Index offset;        // In rows of this array's rank.

  PC_FUNCTION decltype(auto) operator[](Index index) const {
    if constexpr (Rank == 1) {
      return data[offset * extent[0] + index];
    } else {
      Array<Element, Rank - 1, Index> row{data, {}, offset * extent[0] + index};
      for (int axis = 1; axis < Rank; ++axis) row.extent[axis - 1] = extent[axis];
      return row;
    }
  }
};

}  // namespace pc
