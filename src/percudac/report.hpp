#pragma once

#include <string>
#include <vector>

namespace percuda::cli {

// Three digits in a unit that suits: "750 us", "1.25 s".
std::string duration_text(double seconds);
// "2.5x", "1400x".
std::string speed_up_text(double ratio);

using ReportRow = std::vector<std::string>;
// Lines with their columns aligned. The last cell of a row may run on past its column.
std::string aligned(const std::vector<ReportRow>& rows);

}  // namespace percuda::cli
