#include "src/percudac/tolerance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();

// The number as an integer, if it is one. Above 2**53 a double cannot tell neighbours apart.
std::optional<Int128> whole_value(Number number) {
  if (number.is_integer()) return number.as_integer();
  const double value = number.as_double();
  if (std::fabs(value) > 0x1p64 || value != std::trunc(value)) return std::nullopt;
  return static_cast<Int128>(value);
}

// The distance from a value of this magnitude to the next.
double unit_in_last_place(double magnitude, Storage storage) {
  const auto unit = [&](int digits, int least_exponent) {
    return std::ldexp(
        1, std::max(magnitude > 0 ? std::ilogb(magnitude) : least_exponent, least_exponent) - digits + 1);
  };
  switch (storage) {
    case Storage::F16: return unit(11, -14);
    case Storage::F32: return unit(24, -126);
    case Storage::F64: return unit(53, -1022);
    default: return 0;
  }
}

double ratio(double gap, double unit) { return unit > 0 && std::isfinite(gap) ? gap / unit : infinite; }

}  // namespace

Gap Gap::unbounded() { return {infinite, infinite, infinite}; }

Gap Gap::between(const Scalar& found, const Scalar& reference, Storage storage) {
  if (!found || !reference) return found || reference ? unbounded() : Gap{};
  const double left = found->as_double();
  const double right = reference->as_double();
  if (!std::isfinite(left) || !std::isfinite(right)) {
    return left == right || (std::isnan(left) && std::isnan(right)) ? Gap{} : unbounded();
  }
  const std::optional<Int128> whole_left = whole_value(*found);
  const std::optional<Int128> whole_right = whole_value(*reference);
  const double gap =
      std::fabs(whole_left && whole_right ? static_cast<double>(*whole_left - *whole_right) : left - right);
  const double magnitude = std::fabs(right);
  if (gap == 0) return {.magnitude = magnitude};
  const double unit = found->is_integer() && reference->is_integer()
                          ? 0
                          : unit_in_last_place(std::min(std::fabs(left), magnitude), storage);
  return {gap, ratio(gap, magnitude), ratio(gap, unit), magnitude};
}

double Gap::mixed() const { return absolute / std::max(1.0, magnitude); }

double Tolerance::share_of(const Gap& gap) const {
  if (gap.absolute == 0) return 0;
  return std::min({ratio(gap.mixed(), mixed), ratio(gap.absolute, absolute + relative * gap.magnitude),
                   ratio(gap.ulps, ulps)});
}

std::string Tolerance::text() const {
  std::vector<std::string> parts;
  if (mixed > 0) parts.push_back(fmt::format("{}", mixed));
  if (relative > 0) parts.push_back(fmt::format("rtol {}", relative));
  if (absolute > 0) parts.push_back(fmt::format("atol {}", absolute));
  if (ulps > 0) parts.push_back(fmt::format("{} ulp{}", ulps, ulps == 1 ? "" : "s"));
  return joined(parts, ", ");
}

}  // namespace percuda::cli
