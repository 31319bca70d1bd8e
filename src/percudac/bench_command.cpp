#include <fmt/core.h>

#include <algorithm>

#include "runtime/data/json.hpp"
#include "src/percudac/arguments.hpp"
#include "src/percudac/commands.hpp"
#include "src/percudac/data.hpp"
#include "src/percudac/engines.hpp"
#include "src/percudac/kernel_file.hpp"
#include "src/percudac/performance_text.hpp"
#include "src/percudac/perl_data.hpp"
#include "src/percudac/report.hpp"
#include "src/percudac/stopwatch.hpp"
#include "src/percudac/timing.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

constexpr Repeats bench_repeats{.fewest = 3, .most = 101, .seconds = 1};
constexpr double default_timeout_seconds = 10;

struct EngineTimes {
  runtime::CallReport first_call;
  WarmTimes warm;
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

TranslationTimes time_translation(KernelFile& kernel, double parse_seconds,
                                  const std::vector<Argument>& arguments) {
  const Stopwatch rest;
  kernel.runner().list(runtime::Listing::Cuda, arguments);
  const double first = parse_seconds + rest.seconds();
  const Samples again = repeat(bench_repeats, [&] {
    const Stopwatch whole;
    kernel.afresh().runner().list(runtime::Listing::Cuda, arguments);
    return whole.seconds();
  });
  return {first, again.median};
}

// The first call compiles and warms up.
EngineTimes time_engine(const KernelFile& original, const std::vector<Argument>& arguments, Engine engine) {
  Settings limit;
  if (!runs_on_device(engine) && !original.runner().options().settings.timeout_seconds) {
    limit.timeout_seconds = default_timeout_seconds;
  }
  KernelFile kernel = original.afresh(limit);
  Results first = kernel.call(kernel.copies_of(arguments), {.engine = engine, .timed = true, .quiet = true});
  WarmTimes warm = time_warm_calls(kernel, arguments, first, bench_repeats);
  measure_estimate(warm, kernel, arguments, first, bench_repeats);
  first.report.returned.clear();
  return {std::move(first.report), warm};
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
  std::vector<ReportRow> rows{
      {"engine", "compile", "copy", "run (median)", "run (fastest)", "runs", "conversion", "whole call"}};
  const auto perl = std::ranges::find(measurements.engines, Engine::Perl,
                                      [](const EngineTimes& times) { return times.first_call.engine; });
  const bool has_perl = perl != measurements.engines.end();
  if (has_perl) rows.front().emplace_back("speed-up");
  std::string limits;
  for (const auto& [first, warm] : measurements.engines) {
    const Samples& run = warm.run;
    limits += limits_text(first.engine, first.grids, run.median);
    rows.push_back({std::string(name_of(first.engine)), duration_text(first.compile_seconds),
                    duration_text(first.copy_seconds), duration_text(run.median), duration_text(run.fastest),
                    std::to_string(run.count), duration_text(warm.conversion_seconds),
                    duration_text(warm.call_seconds)});
    if (has_perl) rows.back().push_back(speed_up_text(perl->warm.call_seconds / warm.call_seconds));
  }
  if (std::ranges::any_of(measurements.engines,
                          [](const EngineTimes& times) { return times.warm.is_estimated; }))
    limits +=
        "The conversion is partly an estimate, as the call could not be made through the Perl module.\n";
  return fmt::format("{}{}{}Perl to CUDA text: {} at first, then {}\n", aligned(rows), limits,
                     left_out_text(measurements.left_out), duration_text(measurements.translation.first),
                     duration_text(measurements.translation.median));
}

std::string json_object(const EngineTimes& times) {
  return fmt::format(R"({{"engine":"{}","compile_seconds":{},"copy_seconds":{},)"
                     R"("run_seconds":{},"fastest_run_seconds":{},"runs":{},)"
                     R"("conversion_seconds":{},"conversion_is_estimated":{},"call_seconds":{}{}}})",
                     name_of(times.first_call.engine), times.first_call.compile_seconds,
                     times.first_call.copy_seconds, times.warm.run.median, times.warm.run.fastest,
                     times.warm.run.count, times.warm.conversion_seconds, times.warm.is_estimated,
                     times.warm.call_seconds, limits_json(times.first_call.grids));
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
