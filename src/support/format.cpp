#include "src/support/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <cmath>
#include <cstdint>
#include <utility>

#include "src/support/diagnostic.hpp"
#include "src/support/memory_budget.hpp"

namespace percuda {
namespace {

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

std::string_view take_run(std::string_view& text, std::string_view letters) {
  const std::string_view run = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(run.size());
  return run;
}

Conversion::Size take_size(std::string_view& text, Span span) {
  Conversion::Size size{.from_value = text.starts_with('*')};
  if (size.from_value) {
    text.remove_prefix(1);
    return size;
  }
  const std::string_view digits = take_run(text, "0123456789");
  if (!digits.empty() &&
      std::from_chars(digits.data(), digits.data() + digits.size(), size.digits).ec != std::errc{}) {
    fail(Code::Overflow, span, "overflow in the width or precision of a format");
  }
  return size;
}

// Takes what follows a `%` from the front of the text.
Conversion take_conversion(std::string_view& text, Span span) {
  const std::string_view whole = text;
  Conversion conversion{.flags = std::string(take_run(text, "-+ 0#")), .width = take_size(text, span)};
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    conversion.precision = take_size(text, span);
  }
  take_run(text, "lqLV");  // Every integer has 64 bits already.
  if (text.empty() || !is_one_of(text.front(), "diuxXobBeEfFgGsc")) {
    not_supported(span, fmt::format("the conversion `%{}`", whole.substr(0, whole.size() - text.size() + 1)),
                  "use %d, %u, %x, %o, %b, %e, %f, %g, %s or %c, or %% for a percent sign");
  }
  conversion.letter = text.front();
  text.remove_prefix(1);
  return conversion;
}

// The 64 bits that perl makes of a number that must be an integer.
std::uint64_t integer_bits(Number number) {
  if (number.is_integer()) return static_cast<std::uint64_t>(number.as_integer());
  const double bounded = std::clamp(number.as_double(), -0x1p63, 0x1p64);
  return static_cast<std::uint64_t>(std::min(static_cast<Int128>(bounded), greatest_integer));
}

// A conversion whose sizes are known.
struct Field {
  char letter;
  std::string flags;
  std::size_t width = 0;
  std::optional<std::size_t> precision;

  bool has(char flag) const { return is_one_of(flag, flags); }

  std::string_view sign(bool negative) const {
    if (negative) return "-";
    if (has('+')) return "+";
    return has(' ') ? " " : "";
  }

  // Zeros go between the prefix and the rest.
  std::string pad(std::string_view prefix, std::string_view rest) const {
    const std::size_t room = width - std::min(width, prefix.size() + rest.size());
    if (has('-')) return fmt::format("{}{}{}", prefix, rest, std::string(room, ' '));
    if (has('0')) return fmt::format("{}{}{}", prefix, std::string(room, '0'), rest);
    return fmt::format("{}{}{}", std::string(room, ' '), prefix, rest);
  }
};

std::string integer_digits(char letter, std::uint64_t magnitude) {
  if (is_one_of(letter, "diu")) return std::to_string(magnitude);
  return fmt::format(fmt::runtime(std::string{'{', ':', letter, '}'}), magnitude);
}

std::string format_integer(Field field, std::uint64_t bits) {
  const bool is_signed = is_one_of(field.letter, "di");
  const bool negative = is_signed && static_cast<std::int64_t>(bits) < 0;
  std::string digits = integer_digits(field.letter, negative ? -bits : bits);
  if (field.precision) {
    if (bits == 0) digits.clear();
    digits.insert(0, *field.precision - std::min(*field.precision, digits.size()), '0');
    std::erase(field.flags, '0');
  }
  std::string prefix(is_signed ? field.sign(negative) : "");
  if (field.has('#') && field.letter == 'o' && !digits.starts_with('0')) digits.insert(0, 1, '0');
  if (field.has('#') && is_one_of(field.letter, "xXbB") && bits != 0) prefix = {'0', field.letter};
  return field.pad(prefix, digits);
}

std::string fraction_digits(char letter, int precision, bool keeps_point, double magnitude) {
  const bool is_general = is_one_of(letter, "gG");
  if (is_general) precision = std::max(precision, 1);
  // fmt 9 gives `%#g` a digit too many, so the choice between its two forms is made here.
  if (is_general && keeps_point) {
    const std::string scientific = fraction_digits(letter == 'g' ? 'e' : 'E', precision - 1, true, magnitude);
    const int exponent = std::stoi(scientific.substr(scientific.find_first_of("eE") + 1));
    const bool is_plain = exponent >= -4 && exponent < precision;
    return is_plain ? fraction_digits('f', precision - 1 - exponent, true, magnitude) : scientific;
  }
  const std::string spec = fmt::format("{{:{}.{}{}}}", keeps_point ? "#" : "", precision, letter);
  return fmt::format(fmt::runtime(spec), magnitude);
}

std::string format_fraction(const Field& field, double value) {
  const int precision = static_cast<int>(field.precision.value_or(6));
  return field.pad(field.sign(std::signbit(value)),
                   fraction_digits(field.letter, precision, field.has('#'), std::abs(value)));
}

class Formatter {
 public:
  Formatter(Span span, std::span<const Printed> values) : span_(span), values_(values) {}

  std::string convert(const Conversion& conversion) {
    const Field field = take_field(conversion);
    if (field.letter == 's') return field.pad("", take_text().substr(0, field.precision.value_or(SIZE_MAX)));
    const Number number = take_number();
    if (field.letter == 'c') return field.pad("", byte_of(number).substr(0, field.precision.value_or(1)));
    if (!std::isfinite(number.as_double())) {
      const bool shows_plus = number.as_double() > 0 && !field.sign(false).empty();
      return field.pad("", (shows_plus ? "+" : "") + to_perl_string(number));
    }
    return is_one_of(field.letter, "eEfFgG") ? format_fraction(field, number.as_double())
                                             : format_integer(field, integer_bits(number));
  }

 private:
  Printed take() { return taken_ < values_.size() ? values_[taken_++] : Printed{}; }

  std::string take_text() {
    Printed value = take();
    if (const auto* number = std::get_if<Number>(&value)) return to_perl_string(*number);
    auto* text = std::get_if<std::string>(&value);
    return text != nullptr ? std::move(*text) : "";
  }

  // The empty string is perl's false.
  Number take_number() {
    const Printed value = take();
    if (const auto* number = std::get_if<Number>(&value)) return *number;
    const auto* text = std::get_if<std::string>(&value);
    if (text == nullptr || text->empty()) return {};
    const std::optional<Number> number = number_in_string(*text);
    if (!number) fail(Code::Type, span_, fmt::format("Argument \"{}\" isn't numeric in printf", *text));
    return *number;
  }

  int take_digits(Conversion::Size size) {
    if (!size.from_value) return size.digits;
    const double digits = take_number().as_double();
    if (std::abs(digits) <= INT_MAX) return static_cast<int>(digits);
    fail(Code::Overflow, span_, "overflow in the width or precision of a format");
  }

  // A negative width pads on the right, and a negative precision is none.
  Field take_field(const Conversion& conversion) {
    const int width = take_digits(conversion.width);
    const int precision = conversion.precision ? take_digits(*conversion.precision) : -1;
    if (MemoryCharge padding; !padding.try_resize(std::max(std::abs(width), precision)))
      padding.budget()->refuse();
    Field field{conversion.letter, conversion.flags, static_cast<std::size_t>(std::abs(width))};
    if (width < 0) field.flags += '-';
    if (precision >= 0) field.precision = precision;
    return field;
  }

  std::string byte_of(Number code) const {
    if (code.as_double() > -1 && code.as_double() < UINT8_MAX + 1)
      return {static_cast<char>(integer_bits(code))};
    not_supported(span_, fmt::format("`%c` of {}", to_perl_string(code)), "print bytes, from 0 to 255");
  }

  Span span_;
  std::span<const Printed> values_;
  std::size_t taken_ = 0;
};

}  // namespace

std::size_t Format::value_count() const {
  std::size_t count = 0;
  for (const auto& part : parts) {
    if (const auto* conversion = std::get_if<Conversion>(&part)) {
      count +=
          1 + conversion->width.from_value + (conversion->precision && conversion->precision->from_value);
    }
  }
  return count;
}

Format parse_printf(std::string_view text, Span span) {
  Format pattern{span};
  while (!text.empty()) {
    if (text.starts_with("%%")) {
      pattern.parts.emplace_back("%");
      text.remove_prefix(2);
    } else if (text.starts_with('%')) {
      text.remove_prefix(1);
      pattern.parts.emplace_back(take_conversion(text, span));
    } else {
      const std::string_view plain = text.substr(0, text.find('%'));
      pattern.parts.emplace_back(std::string(plain));
      text.remove_prefix(plain.size());
    }
  }
  return pattern;
}

std::string format(const Format& pattern, std::span<const Printed> values) {
  Formatter formatter(pattern.span, values);
  std::string text;
  for (const auto& part : pattern.parts) {
    const auto* plain = std::get_if<std::string>(&part);
    text += plain != nullptr ? *plain : formatter.convert(std::get<Conversion>(part));
  }
  return text;
}

}  // namespace percuda
