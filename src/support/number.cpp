#include "src/support/number.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace percuda {
namespace {

std::optional<std::string> spell_unless_finite_fraction(Number number) {
  if (number.is_integer()) return fmt::format("{}", number.as_integer());
  const double value = number.as_double();
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Inf" : "Inf";
  return std::nullopt;
}

std::optional<Number> parse_magnitude(std::string_view text) {
  const char* const end = text.data() + text.size();
  std::uint64_t whole = 0;
  if (const auto [stop, error] = std::from_chars(text.data(), end, whole);
      stop == end && error == std::errc{}) {
    return Number::integer(whole);
  }
  // The wider type turns a value past the range of a double into Inf or zero, as perl does.
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (stop != end || error == std::errc::invalid_argument) return std::nullopt;
  if (error == std::errc::result_out_of_range) {
    long double wider = 0;
    if (std::from_chars(text.data(), end, wider).ec != std::errc{}) return std::nullopt;
    value = static_cast<double>(wider);
  }
  return Number::fraction(value);
}

}  // namespace

std::string to_exact_string(Number number) {
  if (auto text = spell_unless_finite_fraction(number)) return *text;
  return fmt::format("{}", number.as_double());
}

std::string to_perl_string(Number number) {
  if (auto text = spell_unless_finite_fraction(number)) return *text;
  return number.is_true() ? fmt::format("{:.15g}", number.as_double()) : "0";
}

std::optional<Number> parse_number(std::string_view text) {
  if (text == "0 but true") return Number::integer(0);
  constexpr std::string_view blanks = " \t\n\r\f\v";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return std::nullopt;
  text = text.substr(first, text.find_last_not_of(blanks) + 1 - first);

  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with('-')) return std::nullopt;

  const std::optional<Number> magnitude = parse_magnitude(text);
  if (!magnitude || !negative) return magnitude;
  if (magnitude->is_integer() && -magnitude->as_integer() >= least_integer) {
    return Number::integer(-magnitude->as_integer());
  }
  return Number::fraction(-magnitude->as_double());
}

std::optional<Number> number_in_string(std::string_view text) {
  const std::optional<Number> number = parse_number(text);
  if (!number || number->is_integer() || text.find_first_of("eE") == std::string_view::npos) return number;
  const double value = number->as_double();
  const bool is_integer =
      std::fabs(value) >= 1e15 && value >= -0x1p63 && value < 0x1p64 && value == std::trunc(value);
  return is_integer ? Number::integer(static_cast<Int128>(value)) : number;
}

}  // namespace percuda
