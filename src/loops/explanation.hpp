#pragma once

#include <string>
#include <vector>

#include "src/support/diagnostic.hpp"

namespace percuda {

// A loop, or a `map`, `grep`, `sum`, `any` and the like.
struct ExplainedLoop {
  Location location;
  bool parallel = false;  // Whether it may run in parallel, however small this call's input.
  std::string reason;     // One line, with no full stop.
  // A line each: what is tested before the launch, what it is fused with, its schedule.
  std::vector<std::string> details;
};

struct Explanation {
  // In the order of the text, the outer first. A helper's loop is here once, however often it is called.
  std::vector<ExplainedLoop> loops;
  std::vector<std::string> copies;  // A line each: what moves between the host and a GPU, and when.
};

}  // namespace percuda
