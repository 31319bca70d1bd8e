#pragma once

#include <string>
#include <vector>

#include "runtime/report/duration_text.hpp"

namespace percuda::cli {

// "2.5x", "1400x".
std::string speed_up_text(double ratio);

using ReportRow = std::vector<std::string>;
// Lines with their columns aligned. The last cell of a row may run on past its column.
std::string aligned(const std::vector<ReportRow>& rows);

}  // namespace percuda::cli
