#include <fmt/core.h>

#include <algorithm>

#include "runtime/data/json.hpp"
#include "runtime/values/lists.hpp"
#include "src/percudac/arguments.hpp"
#include "src/percudac/commands.hpp"
#include "src/percudac/data.hpp"
#include "src/percudac/engines.hpp"
#include "src/percudac/kernel_file.hpp"
#include "src/percudac/performance_text.hpp"
#include "src/percudac/report.hpp"
#include "src/percudac/stopwatch.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

constexpr double budget_seconds = 1;  // For the repeats of one measurement.
constexpr std::size_t fewest_repeats = 3;
constexpr std::size_t most_repeats = 101;
constexpr double default_timeout_seconds = 10;
// Perl takes over 30 bytes for an element, and would spend its time on making them.
constexpr std::size_t most_elements_for_perl = std::size_t{1} << 24;

struct Samples {
  double median;
  double fastest;
  std::size_t count;
};

struct EngineTimes {
  runtime::CallReport first_call;
  Samples run;
};

// From the Perl text to the CUDA text.
struct TranslationTimes {
  double first;  // In this process.
  double median;
};

struct Measurements {
  TranslationTimes translation;
  std::vector<EngineTimes> engines;
  std::vector<LeftOut> left_out;
};

template <class Measure>
Samples repeat(const Measure& measure) {
  std::vector<double> seconds;
  const Stopwatch spent;
  while (seconds.size() < fewest_repeats ||
         (seconds.size() < most_repeats && spent.seconds() < budget_seconds)) {
    seconds.push_back(measure());
  }
  std::sort(seconds.begin(), seconds.end());
  return {seconds[seconds.size() / 2], seconds.front(), seconds.size()};
}

TranslationTimes time_translation(KernelFile& kernel, double parse_seconds,
                                  const std::vector<Argument>& arguments) {
  const Stopwatch rest;
  kernel.runner().list(runtime::Listing::Cuda, arguments);
  const double first = parse_seconds + rest.seconds();
  const Samples again = repeat([&] {
    const Stopwatch whole;
    kernel.afresh().runner().list(runtime::Listing::Cuda, arguments);
    return whole.seconds();
  });
  return {first, again.median};
}

// Sends the originals to the GPU that their copies are on. Further copies are then made there, and the GPU
// does not fall idle between the calls.
void move_beside(const std::vector<Argument>& copies, const std::vector<Argument>& originals) {
  for (std::size_t index = 0; index < copies.size(); ++index) {
    const runtime::ArrayPtr copy = values_of(copies[index]);
    cuda::Device* const device = copy ? copy->resident_device() : nullptr;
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

// Every call starts from the same data. The first one compiles and warms up; it is the only one if it is
// long.
EngineTimes time_engine(const KernelFile& original, const std::vector<Argument>& arguments, Engine engine) {
  Settings limit;
  if (engine != Engine::Gpu && !original.runner().options().settings.timeout_seconds) {
    limit.timeout_seconds = default_timeout_seconds;
  }
  KernelFile kernel = original.afresh(limit);
  const Manner manner{.engine = engine, .timed = true, .quiet = true};
  Results results = kernel.call(kernel.copies_of(arguments), manner);
  results.report.returned.clear();
  const runtime::CallReport first = results.report;
  if (first.run_seconds >= budget_seconds) return {first, {first.run_seconds, first.run_seconds, 1}};

  move_beside(results.arguments, arguments);
  results.arguments.clear();
  return {first, repeat([&] {
            std::vector<Argument> copies = kernel.copies_of(arguments);
            if (engine != Engine::Gpu) touch_pages(copies);
            return kernel.call(std::move(copies), manner).report.run_seconds;
          })};
}

std::size_t count_elements(const std::vector<Argument>& values) {
  std::size_t count = 0;
  for (const Argument& value : values) {
    if (const runtime::ArrayPtr array = values_of(value)) count += array->size();
    const auto* list = std::get_if<runtime::ListPtr>(&value);
    if (!list) continue;
    const auto* items = std::get_if<std::vector<Argument>>(&(*list)->items);
    count += runtime::length_of(**list) + (items ? count_elements(*items) : 0);
  }
  return count;
}

void leave_out_perl_if_large(const std::vector<Argument>& arguments, EngineChoice& choice) {
  const std::size_t elements = count_elements(arguments);
  if (elements > most_elements_for_perl && std::erase(choice.engines, Engine::Perl) > 0) {
    choice.left_out.push_back(
        {Engine::Perl,
         fmt::format("{} elements are too many for it; name it in --engines to try", elements)});
  }
}

void time_engines(const KernelFile& kernel, const std::vector<Argument>& arguments,
                  const std::vector<Engine>& engines, Measurements& measurements) {
  for (const Engine engine : engines) {
    try {
      measurements.engines.push_back(time_engine(kernel, arguments, engine));
    } catch (const Error& error) {
      if (error.diagnostic().code != Code::Interrupted) throw;
      measurements.left_out.push_back({engine, "a call ran out of time; --timeout allows it more"});
    }
  }
  if (measurements.engines.empty()) {
    fail(Code::Interrupted, "interrupted: no engine finished a call in time",
         "use smaller arguments, or allow more seconds with --timeout");
  }
}

std::string bench_table(const Measurements& measurements) {
  std::vector<ReportRow> rows{{"engine", "compile", "copy", "run (median)", "run (fastest)", "runs"}};
  std::string limits;
  for (const auto& [first, run] : measurements.engines) {
    limits += limits_text(first.grids, run.median);
    rows.push_back({std::string(name_of(first.engine)), duration_text(first.compile_seconds),
                    duration_text(first.copy_seconds), duration_text(run.median), duration_text(run.fastest),
                    std::to_string(run.count)});
  }
  return fmt::format("{}{}{}Perl to CUDA text: {} at first, then {}\n", aligned(rows), limits,
                     left_out_text(measurements.left_out), duration_text(measurements.translation.first),
                     duration_text(measurements.translation.median));
}

std::string json_object(const EngineTimes& times) {
  return fmt::format(R"({{"engine":"{}","compile_seconds":{},"copy_seconds":{},)"
                     R"("run_seconds":{},"fastest_run_seconds":{},"runs":{}{}}})",
                     name_of(times.first_call.engine), times.first_call.compile_seconds,
                     times.first_call.copy_seconds, times.run.median, times.run.fastest, times.run.count,
                     limits_json(times.first_call.grids));
}

std::string json_object(const LeftOut& left_out) {
  return fmt::format(R"({{"engine":"{}","reason":{}}})", name_of(left_out.engine),
                     json_string(left_out.reason));
}

template <class Item>
std::string json_objects(const std::vector<Item>& items) {
  std::string text;
  for (const Item& item : items) text += (text.empty() ? "" : ",") + json_object(item);
  return text;
}

std::string bench_json(std::string_view kernel, const Measurements& measurements) {
  return fmt::format(R"({{"kernel":{},"translate":{{"first_seconds":{},"median_seconds":{}}},)"
                     R"("engines":[{}],"left_out":[{}]}})"
                     "\n",
                     json_string(kernel), measurements.translation.first, measurements.translation.median,
                     json_objects(measurements.engines), json_objects(measurements.left_out));
}

}  // namespace

void bench_command(const Invocation& invocation, Console console) {
  const Stopwatch parsing;
  KernelFile kernel(invocation, console.err);
  const double parse_seconds = parsing.seconds();
  const std::vector<Binding> bindings = bind_arguments(kernel.runner(), invocation.arguments);
  EngineChoice choice = choose_engines(invocation.engines, kernel.runner().why_not_perl());
  const std::vector<Argument> arguments = load_arguments(kernel.runner(), bindings);
  if (invocation.engines.empty()) leave_out_perl_if_large(arguments, choice);

  Measurements measurements{time_translation(kernel, parse_seconds, arguments), {}, choice.left_out};
  time_engines(kernel, arguments, choice.engines, measurements);
  console.out.write(invocation.json ? bench_json(kernel.runner().name(), measurements)
                                    : bench_table(measurements));
}

}  // namespace percuda::cli
