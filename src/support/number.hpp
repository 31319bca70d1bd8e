#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace percuda {

using Int128 = __int128;

// Perl's integers are its signed and its unsigned 64-bit values together.
inline constexpr Int128 least_integer = INT64_MIN;
inline constexpr Int128 greatest_integer = UINT64_MAX;
// A double holds every integer up to this one.
inline constexpr Int128 exact_double_limit = Int128{1} << 53;

constexpr bool is_exact_as_double(Int128 value) {
  return value >= -exact_double_limit && value <= exact_double_limit;
}

// Below this, perl prints a whole double in full, so nothing tells it from an integer.
inline constexpr Int128 full_print_limit = 1'000'000'000'000'000;

constexpr bool prints_in_full(Int128 value) { return value > -full_print_limit && value < full_print_limit; }

// A number as perl holds it: an integer or a double.
class Number {
 public:
  constexpr Number() = default;
  static constexpr Number integer(Int128 value) { return {value, 0, true}; }
  static constexpr Number fraction(double value) { return {0, value, false}; }

  constexpr bool is_integer() const { return is_integer_; }
  // Only for an integer.
  constexpr Int128 as_integer() const { return integer_; }
  constexpr double as_double() const { return is_integer_ ? static_cast<double>(integer_) : fraction_; }
  constexpr bool is_true() const { return is_integer_ ? integer_ != 0 : fraction_ != 0; }
  constexpr bool operator==(const Number&) const = default;

 private:
  constexpr Number(Int128 integer, double fraction, bool is_integer)
      : integer_(integer), fraction_(fraction), is_integer_(is_integer) {}

  Int128 integer_ = 0;
  double fraction_ = 0;
  bool is_integer_ = true;
};

// A numeric Perl scalar; nothing is undef.
using Scalar = std::optional<Number>;

// The shortest text that reads back exactly; Inf, -Inf and NaN as perl spells them.
std::string to_exact_string(Number number);
// What perl prints: 15 significant digits, and no sign for a zero.
std::string to_perl_string(Number number);
// A decimal number, Inf or NaN, with an optional sign and blanks around it: what looks like a number to perl.
std::optional<Number> parse_number(std::string_view text);
// The same as an operand in perl, which takes a whole number with an exponent for an integer.
std::optional<Number> number_in_string(std::string_view text);

}  // namespace percuda
