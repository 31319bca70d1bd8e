#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "runtime/data/json.hpp"
#include "runtime/values/lists.hpp"
#include "src/percudac/arguments.hpp"
#include "src/percudac/commands.hpp"
#include "src/percudac/cuda_file.hpp"
#include "src/percudac/data.hpp"
#include "src/percudac/kernel_file.hpp"
#include "src/percudac/report.hpp"
#include "src/percudac/saves.hpp"

namespace percuda::cli {
namespace {

void print_results(const Callee& kernel, const Results& results, const std::vector<Save>& saves,
                   Writer& out) {
  std::string_view separator;
  const auto print = [&](std::optional<std::size_t> parameter, std::string_view name, const Argument& value) {
    if (std::ranges::count(saves, parameter, &Save::parameter) > 0) return;
    out.write(fmt::format("{}{}:", std::exchange(separator, ","), json_string(name)));
    write_json(value, out);
  };
  out.write("{");
  for (std::size_t index = 0; index < results.arguments.size(); ++index) {
    const std::optional<std::string> name = name_of_argument(kernel, index);
    if (name && results.is_result(index)) print(index, *name, results.arguments[index]);
  }
  if (kernel.is_plain) print(std::nullopt, returned_name, runtime::list_of(results.report.returned));
  out.write("}\n");
}

// `load` takes the bindings, and `call` the arguments.
template <class Load, class Call>
void run_and_report(const Invocation& invocation, Console console, const Callee& kernel, const Load& load,
                    const Call& call) {
  const std::vector<Binding> bindings = bind_arguments(kernel, invocation.arguments);
  const std::vector<Save> saves = parse_saves(kernel, invocation.saves);
  for (const Save& save : saves) OutputFile::check(save.path);
  std::vector<Argument> arguments = load(bindings);
  check_saves(saves, arguments);

  const Results results = call(std::move(arguments));
  const runtime::CallReport& report = results.report;
  write_saves(saves, results, console.err);
  print_results(kernel, results, saves, console.out);
  if (invocation.verbose) {
    console.err.write(fmt::format("{} ran on {} in {} (compile {}, copy {})\n", kernel.name,
                                  name_of(report.engine), duration_text(report.run_seconds),
                                  duration_text(report.compile_seconds), duration_text(report.copy_seconds)));
  }
}

void run_cuda_file(const Invocation& invocation, Console console) {
  const Settings& settings = invocation.settings;
  const Engine engine = invocation.engine.value_or(Engine::Gpu);
  if (engine != Engine::Gpu && engine != Engine::Auto)
    wrong_usage("hand-written CUDA runs only on the gpu engine");
  if (settings.precision || settings.fast || settings.timeout_seconds || invocation.seed) {
    wrong_usage(
        "--precision, --fast, --timeout and --seed are for Perl kernels, and not for hand-written CUDA");
  }
  CudaFile kernel(invocation, invocation.file, invocation.kernel);
  run_and_report(
      invocation, console, kernel.callee(),
      [&](std::span<const Binding> bindings) { return kernel.load(bindings); },
      [&](std::vector<Argument> arguments) { return kernel.call(std::move(arguments)); });
}

}  // namespace

void run_command(const Invocation& invocation, Console console) {
  if (handwritten::is_cuda_file(invocation.file)) return run_cuda_file(invocation, console);
  check_no_launch(invocation);
  KernelFile kernel(invocation, console.err);
  run_and_report(
      invocation, console, kernel.runner(),
      [&](std::span<const Binding> bindings) { return load_arguments(kernel.runner(), bindings); },
      [&](std::vector<Argument> arguments) {
        return kernel.call(std::move(arguments), {.engine = invocation.engine, .timed = invocation.verbose});
      });
}

}  // namespace percuda::cli
