#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "runtime/data/array_file.hpp"
#include "runtime/data/image.hpp"
#include "runtime/data/value.hpp"
#include "src/percudac/arguments.hpp"
#include "src/percudac/commands.hpp"
#include "src/percudac/comparison.hpp"
#include "src/percudac/cuda_file.hpp"
#include "src/percudac/difference_picture.hpp"
#include "src/percudac/kernel_file.hpp"
#include "src/percudac/record.hpp"
#include "src/percudac/timing.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

constexpr Repeats warm_repeats{.fewest = 1, .most = 9, .seconds = 0.1};
constexpr Repeats no_repeats{};

// In the order of `all_engines`, so that the last is the closest to perl itself.
void run_on_each(KernelFile& kernel, const std::vector<Argument>& arguments,
                 const std::vector<Engine>& engines, Comparison& comparison) {
  for (const Engine engine : all_engines) {
    if (std::ranges::count(engines, engine) == 0) continue;
    try {
      Results results = kernel.call(kernel.copies_of(arguments), {.engine = engine, .timed = true});
      // The interpreters have nothing to warm.
      const bool compiles = runs_on_device(engine) || engine == Engine::Cpu;
      const WarmTimes times =
          time_warm_calls(kernel, arguments, results, compiles ? warm_repeats : no_repeats);
      comparison.contenders.push_back(
          {std::string(name_of(engine)), std::move(results), times.run.median, times.call_seconds});
    } catch (const Error& error) {
      comparison.failures.push_back({engine, error.diagnostic()});
    }
  }
}

// A hand-written kernel returns nothing, so only arrays are compared.
void add_rival(Rival& rival, const std::string& path, Comparison& comparison) {
  Results results = rival.call();
  results.report.returned = comparison.reference().results.report.returned;
  const Samples warm = repeat(warm_repeats, [&] { return rival.call().report.run_seconds; });
  comparison.contenders.insert(comparison.contenders.begin(), {path, std::move(results), warm.median});
  comparison.times_kernel_alone = true;
}

void find_differences(const Callee& kernel, Comparison& comparison) {
  const Contender& reference = comparison.reference();
  bool tolerates_zeros = false;
  for (Contender& contender : comparison.contenders) {
    if (&contender == &reference) break;
    Difference& difference = contender.difference.emplace(comparison.tolerance, comparison.fractions);
    for (const ResultPair& pair : pair_results(kernel, contender.results, reference.results)) {
      difference.add(pair.name, pair.found, pair.reference);
    }
    tolerates_zeros |=
        difference.differing() > 0 && difference.largest().magnitude < comparison.tolerance.mixed;
  }
  if (tolerates_zeros) {
    comparison.remarks.emplace_back(
        "all values are below --tolerance, so even zeros would pass; use --rtol or --ulps");
  }
}

void refuse_overwriting(const std::optional<std::string>& output, std::string_view whose,
                        std::string_view input) {
  if (std::error_code missing; output && std::filesystem::equivalent(*output, input, missing))
    wrong_usage(fmt::format("the output would overwrite {} file {}", whose, input));
}

// So that a long run is not lost to a wrong path.
void check_outputs(const Invocation& invocation) {
  for (const std::optional<std::string>& path : {invocation.record, invocation.picture}) {
    refuse_overwriting(path, "the kernel's own", invocation.file);
    if (path) OutputFile::check(*path);
  }
  if (!invocation.picture) return;
  const Format* const format = format_of(*invocation.picture);
  if (!format || format->read != read_image || !format->write) {
    wrong_usage(fmt::format("--picture takes the name of a picture, not {}", excerpt(*invocation.picture)),
                "end it in .png");
  }
  format->check_shape({1, 1, 3});
}

// A record or a picture is no new version of an argument, as a file of `run --save` may be.
void check_inputs_are_kept(const Invocation& invocation, std::span<const Binding> bindings) {
  for (const Binding& binding : bindings) {
    const std::optional<FileReference> input = file_named_by(binding.value);
    if (!input) continue;
    for (const std::optional<std::string>& path : {invocation.record, invocation.picture})
      refuse_overwriting(path, "the argument's", input->path);
  }
}

void save_record(const std::string& path, const KernelFile& kernel, std::span<const Argument> arguments,
                 const Results& results) {
  OutputFile file(path);
  concerning(path, [&] { write_record(kernel.runner(), arguments, kernel.seed(), results, file.writer()); });
  file.commit();
}

Status print_comparison(const Invocation& invocation, const Comparison& comparison, Console console) {
  if (invocation.json) {
    write_comparison_json(comparison, console.out);
  } else if (!comparison.contenders.empty()) {
    console.out.write(comparison_text(comparison));
  }
  return comparison.agrees() ? Status::Success : Status::Failure;
}

}  // namespace

Status compare_command(const Invocation& invocation, Console console) {
  check_outputs(invocation);
  const std::optional<Record> record =
      invocation.expect ? std::optional(Record(*invocation.expect)) : std::nullopt;
  Invocation seeded = invocation;
  if (record && !seeded.seed) seeded.seed = record->seed();
  KernelFile kernel(seeded, console.err);
  const runtime::Runner& runner = kernel.runner();
  std::optional<Rival> rival;
  if (invocation.against) {
    rival.emplace(invocation, runner);
    if (const std::optional<Diagnostic> obstacle = obstacle_to(Engine::Gpu)) throw Error(*obstacle);
  } else {
    check_no_launch(invocation);
  }
  const std::vector<Binding> bindings =
      rival ? std::vector<Binding>{} : bind_arguments(runner, invocation.arguments);
  check_inputs_are_kept(invocation, bindings);
  const EngineChoice choice = choose_engines(invocation.engines, runner.why_not_perl());
  const std::vector<Argument> arguments = rival ? rival->arguments() : load_arguments(runner, bindings);
  const std::optional<Results> expected =
      record ? std::optional(record->results_for(runner, arguments)) : std::nullopt;

  const bool is_single = runner.options().settings.precision == Precision::Single;
  Comparison comparison{runner.name(), invocation.tolerance, is_single ? Storage::F32 : Storage::F64};
  comparison.left_out = choice.left_out;
  run_on_each(kernel, arguments, choice.engines, comparison);
  console.err.write(failures_text(comparison.failures));
  if (comparison.contenders.empty()) return print_comparison(invocation, comparison, console);

  if (invocation.record && comparison.failures.empty()) {
    save_record(*invocation.record, kernel, arguments, comparison.contenders.front().results);
    comparison.remarks.push_back(
        fmt::format("the results of {} are in {}", comparison.contenders.front().name, *invocation.record));
  }
  if (record && expected) comparison.contenders.push_back({record->title(), *expected});
  if (rival && invocation.against) add_rival(*rival, *invocation.against, comparison);
  find_differences(runner, comparison);
  if (runner.draws_from_philox() && std::ranges::count(choice.engines, Engine::Perl) > 0) {
    comparison.remarks.emplace_back(
        "perl's `rand` gives other numbers than the other engines'; leave it out of --engines to compare "
        "those");
  }
  const runtime::ArrayPtr picture = invocation.picture ? picture_of_differences(runner, comparison) : nullptr;
  if (picture) {
    save_array(picture, *invocation.picture, Expected{}.warn);
  } else if (invocation.picture) {
    comparison.remarks.emplace_back("no picture was drawn, as no result is a rectangular array of numbers");
  }
  return print_comparison(invocation, comparison, console);
}

}  // namespace percuda::cli
