#include "src/percudac/difference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "src/percudac/data/json.hpp"

namespace percuda::cli {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

// The number as an integer, if it is one. Above 2**53 a double cannot tell neighbours apart.
std::optional<Int128> whole_value(Number number) {
  if (number.is_integer()) return number.as_integer();
  const double value = number.as_double();
  if (std::fabs(value) > 0x1p64 || value != std::trunc(value)) return std::nullopt;
  return static_cast<Int128>(value);
}

double distance_between(const Scalar& found, const Scalar& reference) {
  if (!found || !reference) return found || reference ? unbounded : 0;
  const double left = found->as_double();
  const double right = reference->as_double();
  if (!std::isfinite(left) || !std::isfinite(right)) {
    return left == right || (std::isnan(left) && std::isnan(right)) ? 0 : unbounded;
  }
  const std::optional<Int128> whole_left = whole_value(*found);
  const std::optional<Int128> whole_right = whole_value(*reference);
  const double gap =
      whole_left && whole_right ? static_cast<double>(*whole_left - *whole_right) : left - right;
  return std::fabs(gap) / std::max(1.0, std::fabs(right));
}

std::string cell_text(const Scalar& cell) { return cell ? number_text(*cell) : "undef"; }

}  // namespace

bool Difference::is_news(double distance) const {
  return (!first_ && distance > 0) || (is_tolerable() && distance > tolerance_);
}

void Difference::add(std::string_view name, const ArrayView& found, const ArrayView& reference) {
  if (found.shape() != reference.shape()) {
    if (is_news(unbounded)) {
      first_ = fmt::format("{} has shape {}, not {}", name, shape_text(found.shape()),
                           shape_text(reference.shape()));
    }
    largest_ = unbounded;
    return;
  }
  for (std::size_t index = 0; index < found.size(); ++index) {
    const double distance = distance_between(found[index], reference[index]);
    if (is_news(distance)) {
      first_ = fmt::format("{}{} is {}, not {}", name, subscripts_text(found.shape(), index),
                           cell_text(found[index]), cell_text(reference[index]));
    }
    largest_ = std::max(largest_, distance);
  }
}

}  // namespace percuda::cli
