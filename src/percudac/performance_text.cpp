#include "src/percudac/performance_text.hpp"

#include <fmt/core.h>

#include <optional>
#include <vector>

#include "runtime/data/json.hpp"
#include "src/percudac/data.hpp"
#include "src/percudac/report.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

std::string limit_line(std::string_view limit, double amount, std::string_view unit, double least_seconds,
                       double run_seconds) {
  return fmt::format("gpu reaches {:.0f}% of the card's {} limit: {:.3g} {} take at least {}\n",
                     100 * least_seconds / run_seconds, limit, amount, unit, duration_text(least_seconds));
}

std::string json_amount(std::optional<double> amount) { return amount ? fmt::format("{}", *amount) : "null"; }

}  // namespace

std::string search_text(std::span<const gpu::Performance> grids) {
  if (grids.empty()) return "no loop of this call ran as a grid on the GPU, so there is nothing to tune\n";
  std::vector<std::string> parts;
  for (const gpu::Performance& grid : grids) {
    std::vector<ReportRow> rows{{"time", "schedule"}};
    for (const auto& [description, seconds] : grid.searched)
      rows.push_back({duration_text(seconds), description});
    parts.push_back(grid.searched.empty() ? fmt::format("the only schedule: {}\n", grid.schedule)
                                          : fmt::format("{}kept: {}\n", aligned(rows), grid.schedule));
  }
  return joined(parts, "\n");
}

std::string limits_text(Engine engine, std::span<const gpu::Performance> grids, double run_seconds) {
  std::string text;
  for (const gpu::Performance& grid : grids)
    text += fmt::format("{} schedule: {}\n", name_of(engine), grid.schedule);
  if (grids.size() != 1 || run_seconds <= 0) return text;
  const gpu::Performance& grid = grids.front();
  if (grid.memory_seconds)
    text += limit_line("memory", grid.bytes, "bytes", *grid.memory_seconds, run_seconds);
  if (grid.operations && grid.arithmetic_seconds) {
    text += limit_line("arithmetic", *grid.operations, "operations", *grid.arithmetic_seconds, run_seconds);
  }
  return text;
}

std::string limits_json(std::span<const gpu::Performance> grids) {
  if (grids.empty()) return "";
  std::vector<std::string> schedules;
  for (const gpu::Performance& grid : grids) schedules.push_back(grid.schedule);
  std::string text = R"(,"schedule":)" + json_string(joined(schedules, "\n"));
  if (grids.size() > 1) return text;
  const gpu::Performance& grid = grids.front();
  return text + fmt::format(R"(,"bytes":{},"operations":{},"memory_seconds":{},"arithmetic_seconds":{})",
                            grid.bytes, json_amount(grid.operations), json_amount(grid.memory_seconds),
                            json_amount(grid.arithmetic_seconds));
}

}  // namespace percuda::cli
