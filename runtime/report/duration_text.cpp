#include "runtime/report/duration_text.hpp"

#include <fmt/core.h>

namespace percuda {

std::string duration_text(double seconds) {
  // A unit is left where three digits would round up to 1000.
  if (seconds >= 999.5) return fmt::format("{:.0f} s", seconds);
  if (seconds >= 999.5e-3) return fmt::format("{:.3g} s", seconds);
  if (seconds >= 999.5e-6) return fmt::format("{:.3g} ms", seconds * 1e3);
  return fmt::format("{:.3g} us", seconds * 1e6);
}

}  // namespace percuda
