#pragma once

#include <cstdint>
#include <vector>

#include "src/analysis/call_shape.hpp"
#include "src/ir/ir.hpp"

namespace percuda::schedule {

// A call that is made up, to show how a grid kernel is scheduled when no call is at hand.
class LargeCall {
 public:
  explicit LargeCall(const ir::Kernel& kernel);
  // With that many cells along each axis.
  LargeCall(const ir::Kernel& kernel, std::int64_t side);
  LargeCall(const LargeCall&) = delete;
  LargeCall& operator=(const LargeCall&) = delete;

  const ir::CallShape& shape() const { return shape_; }

 private:
  std::vector<std::vector<std::int64_t>> extents_;
  ir::CallShape shape_;
};

}  // namespace percuda::schedule
