#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <percuda.hpp>
#include <string_view>
#include <vector>

#include "runtime/api/dlpack_versions.hpp"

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

// These add 1 to each element. With `long_count` they seem to have so much to do that `auto` takes a GPU.
inline constexpr int long_count = 1'000'000'000;
inline constexpr std::string_view seeming_long = R"(
sub step ($from, $count) {
    my $to = $from;
    for my $try (1 .. $count) { last if ++$to > $from }
    return $to;
}
sub grid :Kernel(size => 'v') ($v, $count) { $v->[$x] = step($v->[$x], $count) }
sub plain :Kernel ($v, $count) { $v->[$_] = step($v->[$_], $count) for 0 .. $#$v; return }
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
inline testing::AssertionResult fails_with(percuda_status status, std::string_view words,
                                           const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    const bool has_words = std::string_view(error.what()).find(words) != std::string_view::npos;
    return testing::AssertionResult(error.status() == status && has_words)
           << "status " << error.status() << ", " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

// A DLPack tensor of ints, with one dimension, over memory that stays the test's.
struct Tensor {
  Tensor(void* elements, DLDevice device, std::int64_t length, std::int64_t step)
      : extent(length),
        stride(step),
        managed{.dl_tensor = {elements, device, 1, {kDLInt, 32, 1}, &extent, &stride}} {}
  Tensor(const Tensor&) = delete;
  Tensor& operator=(const Tensor&) = delete;

  View view() { return View::from_dlpack(&managed); }

  std::int64_t extent;
  std::int64_t stride;
  DLManagedTensor managed;
};

// Calls `divide` that many times, each with a new array for the result. Every tenth call fails.
void call_repeatedly(const Kernel& divide, int count);

}  // namespace percuda::tests
