#include <fmt/core.h>

#include <string>
#include <vector>

#include "runtime/data/json.hpp"
#include "runtime/report/explanation_text.hpp"
#include "src/percudac/arguments.hpp"
#include "src/percudac/commands.hpp"
#include "src/percudac/data.hpp"
#include "src/percudac/kernel_file.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

std::string json_strings(const std::vector<std::string>& lines) {
  std::vector<std::string> quoted;
  quoted.reserve(lines.size());
  for (const std::string& line : lines) quoted.push_back(json_string(line));
  return "[" + joined(quoted, ",") + "]";
}

std::string forecast_json(const std::optional<Forecast>& forecast) {
  if (!forecast) return "null";
  const auto number = [](const auto& known) {
    return known ? fmt::format("{:.0f}", static_cast<double>(*known)) : "null";
  };
  return fmt::format(
      R"({{"card":{},"threads":{},"serial_seconds":{:.3g},"cpu_seconds":{:.3g},"gpu_seconds":{:.3g},)"
      R"("gpu_start_seconds":{:.3g},"first_call_on_gpu":{},"cells":{:.0f},"cells_to_gain":{},"cells_to_repay":{}}})",
      json_string(forecast->card), forecast->threads, forecast->serial_seconds, forecast->cpu_seconds,
      forecast->gpu_seconds, forecast->gpu_start_seconds, number(forecast->first_call_on_gpu),
      forecast->cells, number(forecast->cells_to_gain), number(forecast->cells_to_repay));
}

std::string explanation_json(const Explanation& explanation) {
  std::vector<std::string> loops;
  loops.reserve(explanation.loops.size());
  for (const ExplainedLoop& loop : explanation.loops) {
    loops.push_back(fmt::format(R"({{"line":{},"column":{},"parallel":{},"reason":{},"details":{}}})",
                                loop.location.line, loop.location.column, loop.parallel,
                                json_string(loop.reason), json_strings(loop.details)));
  }
  return fmt::format("{{\"loops\":[{}],\"copies\":{},\"forecast\":{}}}\n", joined(loops, ","),
                     json_strings(explanation.copies), forecast_json(explanation.forecast));
}

}  // namespace

void explain_command(const Invocation& invocation, Console console) {
  KernelFile kernel(invocation, console.err);
  runtime::Runner& runner = kernel.runner();
  const std::vector<Argument> arguments =
      invocation.arguments.empty() ? std::vector<Argument>{}
                                   : load_arguments(runner, bind_arguments(runner, invocation.arguments));
  const Explanation explanation = runner.explain(arguments, {}, invocation.card);
  console.out.write(invocation.json
                        ? explanation_json(explanation)
                        : runtime::explanation_text(explanation, {{{invocation.file, 1, kernel.text()}}}));
}

}  // namespace percuda::cli
