#include "src/percudac/timing.hpp"

#include <algorithm>

#include "src/percudac/perl/module_calls.hpp"
#include "src/percudac/perl_data.hpp"
#include "src/percudac/stopwatch.hpp"

namespace percuda::cli {
namespace {

constexpr double long_run_seconds = 1;

Samples summary_of(std::vector<double> seconds) {
  std::ranges::sort(seconds);
  return {seconds[seconds.size() / 2], seconds.front(), seconds.size()};
}

// Sends the originals to the GPU that their copies are on. Further copies are then made there, and the GPU
// does not fall idle between the calls.
void move_beside(const std::vector<Argument>& copies, const std::vector<Argument>& originals) {
  for (std::size_t index = 0; index < copies.size(); ++index) {
    const runtime::ArrayPtr copy = values_of(copies[index]);
    devices::Device* const device = copy ? copy->resident_device() : nullptr;
    if (device) values_of(originals[index])->on_device(*device, runtime::Access::Read);
  }
}

// The first write to a fresh page costs more than most kernels do, and belongs to making the array.
void touch_pages(const std::vector<Argument>& arguments) {
  constexpr std::size_t page_bytes = 4096;
  for (const Argument& argument : arguments) {
    const runtime::ArrayPtr array = values_of(argument);
    const std::span<volatile std::byte> bytes =
        array ? array->on_host(runtime::Access::Write) : std::span<std::byte>{};
    for (std::size_t at = 0; at < bytes.size(); at += page_bytes) bytes[at] = std::byte{bytes[at]};
  }
}

std::vector<Argument> untyped_among(const std::vector<Argument>& values) {
  std::vector<Argument> untyped;
  std::ranges::copy_if(values, std::back_inserter(untyped), [](const Argument& value) {
    return std::holds_alternative<runtime::UntypedArrayPtr>(value);
  });
  return untyped;
}

// A Perl array goes to the GPU for each call, and comes back.
double time_call_with_copies(KernelFile& kernel, const std::vector<Argument>& arguments,
                             const Manner& manner) {
  std::vector<Argument> copies = kernel.copies_of(arguments);
  touch_pages(untyped_among(copies));
  const Results results = kernel.call(std::move(copies), manner);
  const Stopwatch download;
  for (const Argument& array : untyped_among(results.arguments))
    values_of(array)->on_host(runtime::Access::Read);
  return results.call_seconds + download.seconds();
}

}  // namespace

Samples repeat(const Repeats& repeats, FunctionRef<double()> measure) {
  std::vector<double> seconds;
  const Stopwatch spent;
  while (seconds.size() < repeats.fewest ||
         (seconds.size() < repeats.most && spent.seconds() < repeats.seconds)) {
    seconds.push_back(measure());
  }
  return summary_of(std::move(seconds));
}

WarmTimes time_warm_calls(KernelFile& kernel, const std::vector<Argument>& arguments, const Results& first,
                          const Repeats& repeats) {
  const runtime::CallReport& report = first.report;
  const Manner manner{.engine = report.engine, .timed = true, .quiet = true};
  WarmTimes times{{report.run_seconds, report.run_seconds, 1}, first.call_seconds - report.compile_seconds};
  if (report.run_seconds < long_run_seconds && repeats.most > 0) {
    move_beside(first.arguments, arguments);
    std::vector<double> calls;
    times.run = repeat(repeats, [&] {
      std::vector<Argument> copies = kernel.copies_of(arguments);
      if (!runs_on_device(report.engine)) touch_pages(copies);
      const Results results = kernel.call(std::move(copies), manner);
      calls.push_back(results.call_seconds);
      return results.report.run_seconds;
    });
    times.call_seconds = summary_of(std::move(calls)).median;
    if (runs_on_device(report.engine) && !untyped_among(arguments).empty()) {
      times.call_seconds =
          repeat(repeats, [&] { return time_call_with_copies(kernel, arguments, manner); }).median;
    }
  }
  times.call_seconds = std::max(times.call_seconds, times.run.median);
  const double on_scalars = report.engine == Engine::Perl ? 0 : seconds_on_perl_scalars(arguments, first);
  times.is_estimated = on_scalars > 0;
  times.call_seconds += on_scalars;
  times.conversion_seconds = times.call_seconds - times.run.median;
  return times;
}

void measure_estimate(WarmTimes& times, const KernelFile& kernel, const std::vector<Argument>& arguments,
                      const Results& first, const Repeats& repeats) {
  if (!times.is_estimated ||
      count_perl_elements(arguments) + count_perl_elements(first.report.returned) > most_elements_for_perl)
    return;
  const Repeats once{.fewest = 1, .most = 1, .seconds = 0};
  std::vector<double> seconds = time_module_calls(kernel.runner(), arguments, first,
                                                  times.run.median < long_run_seconds ? repeats : once);
  if (seconds.empty()) return;
  times.call_seconds = summary_of(std::move(seconds)).median;
  times.conversion_seconds = std::max(times.call_seconds - times.run.median, 0.0);
  times.is_estimated = false;
}

}  // namespace percuda::cli
