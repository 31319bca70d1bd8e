#pragma once

#include <string>
#include <vector>

#include "src/emit/identifiers.hpp"
#include "src/ir/ir.hpp"
#include "src/support/text.hpp"

namespace percuda::standalone {

// How the function that launches a kernel spells the values of its call, in C++.
struct Operands {
  struct Array {
    std::string elements;  // Their address on the GPU.
    std::vector<std::string> extents;

    std::string size() const { return joined(extents, " * "); }
  };

  emit::Identifiers& names;  // Of that function.
  std::string call;          // A pc::Call.
  std::string grid;          // A pc::Grid.
  std::vector<Array> arrays;
  std::vector<std::string> inputs;

  const Array& operator[](ir::ArrayId array) const { return arrays[ir::index_of(array)]; }
};

}  // namespace percuda::standalone
