#include "tests/schedule/each_schedule.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

namespace percuda::tests {

std::vector<std::string> tiled_kernels() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(PERCUDA_TESTS_FOLDER "/kernels/tiled")) {
    names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

std::vector<schedule::Scheduled> schedules_for(const Trial& trial) {
  const ir::Kernel kernel = trial.optimised();
  std::vector<schedule::Scheduled> applying;
  for (const schedule::Schedule& candidate :
       schedule::candidates(kernel, trial.shape(), {.has_tensor_cores = true})) {
    if (auto scheduled = schedule::apply(candidate, kernel, trial.shape()))
      applying.push_back(std::move(*scheduled));
  }
  return applying;
}

void expect_as_interpreted(const Trial& trial, const schedule::Scheduled& scheduled, const Launcher& launch) {
  const std::string expected = trial.outcome(trial.typed());
  const std::string found =
      trial.outcome(trial.typed(), [&](const runtime::Call& call) { launch(scheduled, call); });
  constexpr std::size_t context = 100;
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(found, expected).in1 - found.begin());
  const std::size_t from = same - std::min(same, context);
  EXPECT_EQ(found.substr(from, 2 * context), expected.substr(from, 2 * context))
      << describe(scheduled.schedule);
}

}  // namespace percuda::tests
