// Only a GPU runs the optimised tree, so here the interpreter holds it to the typed one.

#include <gtest/gtest.h>

#include <filesystem>

#include "tests/compiler/trial.hpp"

namespace percuda::tests {
namespace {

// A race is not kept: a read that nothing needs may go.
void expect_same_outcome(const Trial& trial) {
  const std::string expected = trial.outcome(trial.typed());
  ASSERT_EQ(expected.find("internal error"), std::string::npos) << expected;
  if (expected.find("error: race") != std::string::npos) return;
  const ir::Plan plan = trial.plan();
  const std::vector<bool> holds = trial.holding(plan);
  EXPECT_EQ(trial.outcome(ir::make_variant(plan, holds)), expected);
  if (holds.empty()) return;
  EXPECT_EQ(trial.outcome(ir::make_variant(plan, std::vector<bool>(holds.size(), false))), expected);
}

// Returns how many of a grid kernel's calls got as far as a typed tree.
int compare_calls(const std::string& path) {
  const KernelFile file(path);
  const bool is_plain = file.text.find("Kernel(") == std::string::npos;
  if (is_plain) return 0;
  int compared = 0;
  for (const std::string& words : file.calls) {
    if (words.find('"') != std::string::npos) continue;  // A trial's arguments are numbers.
    SCOPED_TRACE(testing::Message() << path << " " << words);
    std::optional<Trial> trial;
    const std::string refusal = error_of([&] { trial.emplace(file.text, words); });
    if (!trial) {
      EXPECT_NE(file.text.find("error:"), std::string::npos) << refusal;
      continue;
    }
    expect_same_outcome(*trial);
    ++compared;
  }
  return compared;
}

class KernelFolder : public testing::TestWithParam<const char*> {};

TEST_P(KernelFolder, OptimisingChangesNoResultAndNoError) {
  const std::filesystem::path folder = GetParam();
  int compared = 0;
  for (const auto& entry : std::filesystem::directory_iterator(PERCUDA_TESTS_FOLDER / folder)) {
    compared += compare_calls(folder / entry.path().filename());
  }
  EXPECT_GT(compared, 0);
}

INSTANTIATE_TEST_SUITE_P(All, KernelFolder,
                         testing::Values("kernels/block", "kernels/errors", "kernels/grid", "kernels/numbers",
                                         "kernels/reports", "bench/kernels"));

}  // namespace
}  // namespace percuda::tests
