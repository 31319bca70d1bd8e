#pragma once

#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::parallel {

// The recent assignments of host code that would still give the same if they were made again. An offload
// repeats those that it needs, and so sees that a loop's limit is an array's length, or that two variables
// hold one list.
class Definitions {
 public:
  const std::vector<ir::Assign>& all() const { return assignments_; }
  // Goes past the statement, or into it if it is a loop.
  void pass(const ir::Stmt& stmt);

 private:
  std::vector<ir::Assign> assignments_;
};

}  // namespace percuda::parallel
