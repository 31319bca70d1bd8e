#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <percuda.hpp>
#include <string_view>
#include <vector>

namespace percuda::tests {

using Ints = std::vector<int>;

inline constexpr std::string_view kernels = R"(use v5.36;
use PerCUDA;
sub add :Kernel(size => 'sum') ($p, $q, $sum) { $sum->[$x] = $p->[$x] + $q->[$x] }
sub divide :Kernel(size => 'in') ($in, $by, $out) { $out->[$x] = $in->[$x] / $by }
sub transpose :Kernel(size => 'out') ($in, $out) { $out->[$x][$y] = $in->[$y][$x] }
sub set :Kernel(size => 'out') ($out, $value) { $out->[$x] = $value // 7 }
sub spin :Kernel(size => 'out') ($out, $start) {
    my $n = $start;
    $n = ($n * 5 + 2) % 1024 while $n != 1;    # For ever, from an even start.
    $out->[$x] = $n;
}
)";

// Each test program defines SetUp, to choose the engine.
class OnEngine : public testing::Test {
 protected:
  void SetUp() override;
  Kernel kernel(const char* name) const {
    return Kernel(kernels, {.name = name, .file = "kernels.pl", .engine = engine});
  }

  percuda_engine engine = PERCUDA_ENGINE_DEFAULT;
};

// For EXPECT_TRUE: the action throws an Error of that status, whose report has those words.
testing::AssertionResult fails_with(percuda_status status, std::string_view words,
                                    const std::function<void()>& action);

// Calls `divide` that many times, each with a new array for the result. Every tenth call fails.
void call_repeatedly(const Kernel& divide, int count);

}  // namespace percuda::tests
