#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "src/support/number.hpp"

namespace percuda::ir {

// All that is known of a call before it runs, but for the elements of its arrays.
struct CallShape {
  std::vector<Scalar> inputs;                         // By input; nothing if it is not known.
  std::vector<std::span<const std::int64_t>> shapes;  // By array.
  std::vector<std::int64_t> grid;
  std::string_view pool;  // Of strings.
};

}  // namespace percuda::ir
