#pragma once

#include "src/analysis/divergence.hpp"

namespace percuda::ir {

// What the cells of neighbouring rows of a grid have in common.
struct Reuse {
  bool shares_lines = false;  // An access runs along memory from row to row, and across it within a row.
  bool shares_loads = false;  // A load in a loop varies within a row, and is the same for each row.
  int carried_bytes = 0;      // The most that one cell carries round a loop, of what varies by row.
};

inline int bytes_in_lane(const Type& type) {
  return type == Type{Primitive::F32} || type == Type{Primitive::I32} ? 4 : 8;
}

Reuse find_reuse(const Kernel& kernel, const Block& body, const Divergence& lanes, const Divergence& rows);

}  // namespace percuda::ir
