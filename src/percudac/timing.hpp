#pragma once

#include <cstddef>
#include <vector>

#include "runtime/data/array_view.hpp"
#include "src/percudac/data.hpp"
#include "src/percudac/kernel_file.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::cli {

struct Samples {
  double median = 0;
  double fastest = 0;
  std::size_t count = 0;
};

// How often a measurement is repeated: within these counts, until the seconds are spent.
struct Repeats {
  std::size_t fewest;
  std::size_t most;
  double seconds;
};

Samples repeat(const Repeats& repeats, FunctionRef<double()> measure);

struct WarmTimes {
  Samples run;  // Of the kernel alone.
  // What a Perl script waits for, if its typed arrays are where the engine wants them and all else is Perl's
  // own data.
  double call_seconds = 0;
  double conversion_seconds = 0;  // The part of that which is not the kernel.
  bool is_estimated = false;      // In the module's work on perl's scalars.
};

// Repeats a call that has given `first`, each time from the same data. If that one ran for a second or more,
// its own times are given.
WarmTimes time_warm_calls(KernelFile& kernel, const std::vector<Argument>& arguments, const Results& first,
                          const Repeats& repeats);
// Puts the time of real calls through the Perl module in the place of an estimate, if there is a module.
void measure_estimate(WarmTimes& times, const KernelFile& kernel, const std::vector<Argument>& arguments,
                      const Results& first, const Repeats& repeats);

}  // namespace percuda::cli
