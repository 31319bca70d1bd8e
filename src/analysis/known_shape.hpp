#pragma once

#include <algorithm>
#include <vector>

#include "src/analysis/call_shape.hpp"

namespace percuda::ir {

// The numbers and extents of the last call for which something was worked out. Calls mostly repeat them.
class KnownShape {
 public:
  bool is(const CallShape& call) const {
    return is_set_ && call.inputs == inputs_ && call.grid == grid_ &&
           std::ranges::equal(call.shapes, shapes_, std::ranges::equal);
  }

  void remember(const CallShape& call) {
    is_set_ = false;
    inputs_ = call.inputs;
    grid_ = call.grid;
    shapes_.resize(call.shapes.size());
    for (std::size_t at = 0; at < shapes_.size(); ++at)
      shapes_[at].assign(call.shapes[at].begin(), call.shapes[at].end());
    is_set_ = true;
  }

 private:
  bool is_set_ = false;
  std::vector<Scalar> inputs_;
  std::vector<std::int64_t> grid_;
  std::vector<std::vector<std::int64_t>> shapes_;
};

}  // namespace percuda::ir
