#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "runtime/values/lists.hpp"
#include "src/percudac/arguments.hpp"
#include "src/percudac/commands.hpp"
#include "src/percudac/data/json.hpp"
#include "src/percudac/kernel_file.hpp"
#include "src/percudac/report.hpp"
#include "src/percudac/saves.hpp"

namespace percuda::cli {
namespace {

void print_results(const runtime::Runner& kernel, const Results& results, const std::vector<Save>& saves,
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
  if (kernel.is_plain()) print(std::nullopt, returned_name, runtime::list_of(results.report.returned));
  out.write("}\n");
}

}  // namespace

void run_command(const Invocation& invocation, Console console) {
  KernelFile kernel(invocation, console.err);
  const std::vector<Binding> bindings = bind_arguments(kernel.runner(), invocation.arguments);
  const std::vector<Save> saves = parse_saves(kernel.runner(), invocation.saves);
  for (const Save& save : saves) OutputFile::check(save.path);
  std::vector<Argument> arguments = load_arguments(kernel.runner(), bindings);
  check_saves(saves, arguments);

  const Results results =
      kernel.call(std::move(arguments), {.engine = invocation.engine, .timed = invocation.verbose});
  const runtime::CallReport& report = results.report;
  write_saves(saves, results);
  print_results(kernel.runner(), results, saves, console.out);
  if (invocation.verbose) {
    console.err.write(fmt::format("{} ran on {} in {} (compile {}, copy {})\n", kernel.runner().name(),
                                  name_of(report.engine), duration_text(report.run_seconds),
                                  duration_text(report.compile_seconds), duration_text(report.copy_seconds)));
  }
}

}  // namespace percuda::cli
