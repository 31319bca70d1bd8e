#include "src/percudac/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace percuda::cli {

std::string speed_up_text(double ratio) {
  if (!std::isfinite(ratio)) return "-";
  return ratio >= 100 ? fmt::format("{:.0f}x", ratio) : fmt::format("{:.3g}x", ratio);
}

std::string aligned(const std::vector<ReportRow>& rows) {
  std::vector<std::size_t> widths;
  for (const ReportRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const ReportRow& row : rows) {
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      text += fmt::format("{:{}}  ", row[column], widths[column]);
    }
    text += row.back() + '\n';
  }
  return text;
}

}  // namespace percuda::cli
