#pragma once

#include <optional>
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

// Estimates, from counts alone.
struct Forecast {
  std::string card;
  int threads = 1;
  double serial_seconds = 0;
  double cpu_seconds = 0;
  double gpu_seconds = 0;
  double gpu_start_seconds = 0;          // What a first call on the GPU takes besides.
  std::optional<int> first_call_on_gpu;  // With `auto`, from one.
  // Of the largest grid: in this call, from where the GPU is quicker, and from where one call repays its
  // start.
  double cells = 0;
  std::optional<double> cells_to_gain;
  std::optional<double> cells_to_repay;
};

struct Explanation {
  // In the order of the text, the outer first. A helper's loop is here once, however often it is called.
  std::vector<ExplainedLoop> loops;
  std::vector<std::string> copies;   // A line each: what moves between the host and a GPU, and when.
  std::optional<Forecast> forecast;  // If the arguments are known.
};

}  // namespace percuda
