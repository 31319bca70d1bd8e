#include <fmt/core.h>

#include <algorithm>

#include "runtime/values/lists.hpp"
#include "src/percudac/arguments.hpp"
#include "src/percudac/commands.hpp"
#include "src/percudac/cuda_file.hpp"
#include "src/percudac/difference.hpp"
#include "src/percudac/engines.hpp"
#include "src/percudac/kernel_file.hpp"
#include "src/percudac/report.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

struct Success {
  std::string name;  // Of the engine, or of a hand-written file.
  double seconds;
  Results results;
};

struct Failure {
  Engine engine;
  Diagnostic error;
};

// Each list is in the order of `all_engines`, so that its last entry is the closest to perl itself.
struct Outcomes {
  std::vector<Success> successes;
  std::vector<Failure> failures;
};

Outcomes run_on_each(KernelFile& kernel, const std::vector<Argument>& arguments,
                     const std::vector<Engine>& engines) {
  Outcomes outcomes;
  for (const Engine engine : all_engines) {
    if (std::ranges::count(engines, engine) == 0) continue;
    try {
      Results results = kernel.call(kernel.copies_of(arguments), {.engine = engine, .timed = true});
      outcomes.successes.push_back(
          {std::string(name_of(engine)), results.report.run_seconds, std::move(results)});
    } catch (const Error& error) {
      outcomes.failures.push_back({engine, error.diagnostic()});
    }
  }
  return outcomes;
}

// A hand-written kernel returns nothing, so only arrays are compared.
Success run_rival(Rival& rival, const std::string& path, const Success& reference) {
  Results results = rival.call();
  results.report.returned = reference.results.report.returned;
  return {path, results.report.run_seconds, std::move(results)};
}

// Perl has words of its own, and to it a read past the end is an undef like any other.
bool fail_alike(const Failure& first, const Failure& other) {
  const auto line = [](const Diagnostic& error) { return error.location ? error.location->line : 0; };
  if (other.engine != Engine::Perl) {
    return first.error.message == other.error.message && line(first.error) == line(other.error);
  }
  return first.error.code == other.error.code ||
         (first.error.code == Code::OutOfRange && other.error.code == Code::Uninitialized);
}

// Each kind of error once, with the engines that gave it.
std::string failures_text(std::vector<Failure> failures) {
  std::string text;
  while (!failures.empty()) {
    Failure first = failures.front();
    std::vector<std::string> names;
    std::erase_if(failures, [&](const Failure& other) {
      if (!fail_alike(first, other)) return false;
      names.emplace_back(name_of(other.engine));
      return true;
    });
    first.error.notes.push_back({.message = fmt::format("{} {} this way", joined(names, ", "),
                                                        names.size() == 1 ? "fails" : "fail")});
    text += render(first.error);
  }
  return text;
}

Difference difference_from(const Success& reference, const Success& found, const runtime::Runner& kernel,
                           double tolerance) {
  Difference difference(tolerance);
  for (std::size_t index = 0; index < found.results.arguments.size(); ++index) {
    if (!found.results.is_result(index) && !reference.results.is_result(index)) continue;
    difference.add(name_of_argument(kernel, index).value_or(fmt::format("$_[{}]", index)),
                   found.results.arguments[index], reference.results.arguments[index]);
  }
  difference.add(std::string(returned_name), runtime::list_of(found.results.report.returned),
                 runtime::list_of(reference.results.report.returned));
  return difference;
}

// Whether all agree.
bool print_comparison(const Outcomes& outcomes, const runtime::Runner& kernel, double tolerance,
                      Writer& out) {
  const Success& reference = outcomes.successes.back();
  std::vector<ReportRow> rows{
      {"engine", "time", "speed-up", "largest difference", "first cell that differs"}};
  bool agree = outcomes.failures.empty();
  for (const Success& success : outcomes.successes) {
    ReportRow& row = rows.emplace_back(ReportRow{success.name, duration_text(success.seconds),
                                                 speed_up_text(reference.seconds / success.seconds)});
    if (&success == &reference) {
      row.emplace_back("the reference");
      continue;
    }
    const Difference difference = difference_from(reference, success, kernel, tolerance);
    row.push_back(fmt::format("{:.3g}", difference.largest()));
    row.push_back(difference.first().value_or("none"));
    agree &= difference.is_tolerable();
  }
  for (const Failure& failure : outcomes.failures) {
    rows.push_back({std::string(name_of(failure.engine)), "fails"});
  }
  out.write(aligned(rows));
  return agree;
}

std::string verdict_text(bool agree, std::size_t engines, double tolerance) {
  if (!agree) return "the engines disagree\n";
  if (engines == 1) return "only one engine ran, so nothing was compared\n";
  return tolerance > 0 ? fmt::format("the engines agree within {}\n", tolerance) : "the engines agree\n";
}

}  // namespace

Status compare_command(const Invocation& invocation, Console console) {
  KernelFile kernel(invocation, console.err);
  std::optional<Rival> rival;
  if (invocation.against) {
    rival.emplace(invocation, kernel.runner());
    if (const std::optional<Diagnostic> obstacle = obstacle_to(Engine::Gpu)) throw Error(*obstacle);
  } else {
    check_no_launch(invocation);
  }
  const std::vector<Binding> bindings =
      rival ? std::vector<Binding>{} : bind_arguments(kernel.runner(), invocation.arguments);
  const EngineChoice choice = choose_engines(invocation.engines, kernel.runner().why_not_perl());
  Outcomes outcomes = run_on_each(
      kernel, rival ? rival->arguments() : load_arguments(kernel.runner(), bindings), choice.engines);

  console.err.write(failures_text(outcomes.failures));
  if (outcomes.successes.empty()) return Status::Failure;
  if (rival)
    outcomes.successes.insert(outcomes.successes.begin(),
                              run_rival(*rival, *invocation.against, outcomes.successes.back()));
  const bool agree = print_comparison(outcomes, kernel.runner(), invocation.tolerance, console.out);
  console.out.write(left_out_text(choice.left_out));
  if (kernel.runner().draws_from_philox() && std::ranges::count(choice.engines, Engine::Perl) > 0) {
    console.out.write(
        "perl's `rand` gives other numbers than the other engines'; leave it out of --engines to compare "
        "those\n");
  }
  console.out.write(verdict_text(agree, choice.engines.size() + (rival ? 1 : 0), invocation.tolerance));
  return agree ? Status::Success : Status::Failure;
}

}  // namespace percuda::cli
