#pragma once

#include <cstdint>
#include <vector>

#include "runtime/array/array.hpp"

namespace percuda::api {

// Where the elements of an array lie, in elements, counted from the one whose subscripts are all zero.
struct Layout {
  runtime::Shape shape;
  std::vector<std::int64_t> strides;

  struct Reach {
    std::int64_t before = 0;  // How many elements lie below that one.
    std::int64_t length = 1;  // From the lowest element to the highest.
  };

  bool is_dense() const;
  // Throws Code::Argument if the strides leave the address space.
  Reach reach() const;
  // False only if no two subscripts name one element.
  bool may_overlap_itself() const;
};

// `memory` is one-dimensional, and runs from the layout's lowest element to its highest.
runtime::ArrayPtr gather(runtime::Array& memory, const Layout& layout);
void scatter(runtime::Array& dense, runtime::Array& memory, const Layout& layout);

}  // namespace percuda::api
