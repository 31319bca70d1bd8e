#pragma once

#include <string>

namespace percuda {

// Three digits in a unit that suits: "750 us", "1.25 s".
std::string duration_text(double seconds);

}  // namespace percuda
