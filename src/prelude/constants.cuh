#pragma once

// Before a launch the host copies each constant array in here, and passes its offset.
extern "C" {
__constant__ __align__(16) unsigned char pc_constants[65536];
}

namespace pc {

template <class Element>
__device__ Element* constants_at(int offset) {
  return reinterpret_cast<Element*>(pc_constants + offset);
}

}  // namespace pc
