// Lets heat spread through a plate whose top edge is kept at 100 degrees and whose other edges are kept at 0.
// Between the steps the two arrays stay wherever the kernel ran.
//
//   c++ -std=c++20 heat.cpp $(pkg-config --cflags --libs percuda) && ./a.out

#include <algorithm>
#include <cstdio>
#include <percuda.hpp>
#include <utility>

namespace {

constexpr const char* perl = R"(
use v5.36;
use PerCUDA;

sub relax :Kernel(size => 'next') ($now, $next, $last) {
    return if $x == 0 || $y == 0 || $x == $last || $y == $last;
    $next->[$x][$y] = ($now->[$x - 1][$y] + $now->[$x + 1][$y] + $now->[$x][$y - 1] + $now->[$x][$y + 1]) / 4;
}
)";

constexpr int side = 17;
constexpr int steps = 500;

double temperature_in_the_middle() {
  const percuda::Kernel relax(perl, {.file = "relax.pl"});

  auto now = percuda::Array<double>::zeros({side, side});
  std::ranges::fill(now.host().first(side), 100);
  percuda::Array<double> next = now;

  for (int step = 0; step < steps; ++step) {
    relax(now, next, side - 1);
    std::swap(now, next);
  }
  return now.host()[side * side / 2];
}

}  // namespace

int main() {
  try {
    std::printf("after %d steps the middle is at %.1f degrees\n", steps, temperature_in_the_middle());
  } catch (const percuda::Error& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
