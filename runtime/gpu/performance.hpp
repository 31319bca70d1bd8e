#pragma once

#include <optional>
#include <string>
#include <vector>

namespace percuda::gpu {

struct TimedSchedule {
  std::string description;
  double seconds = 0;
};

// How a grid was run on a GPU, and the least time that the card's limits allow for it.
struct Performance {
  std::string schedule;                  // In words.
  std::vector<TimedSchedule> searched;   // The quickest first. Empty if it was never tuned.
  double bytes = 0;                      // Each element that is read counts once, and each that is written.
  std::optional<double> memory_seconds;  // Nothing if the device's limits are not known.
  // Additions, products and the like of fractions, with a fused pair as one. Nothing if the data decide.
  std::optional<double> operations;
  std::optional<double> arithmetic_seconds;
};

}  // namespace percuda::gpu
