#pragma once

// Perl's printf, for numbers and strings of bytes.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "src/support/number.hpp"
#include "src/support/source.hpp"

namespace percuda {

// One `%...` of a format.
struct Conversion {
  struct Size {
    int digits = 0;
    bool from_value = false;  // `*`
  };

  char letter = 's';
  std::string flags;
  Size width;
  std::optional<Size> precision;
};

struct Format {
  Span span;
  std::vector<std::variant<std::string, Conversion>> parts;

  std::size_t value_count() const;
};

// Refuses the conversions that `format` lacks.
Format parse_printf(std::string_view text, Span span);

// Nothing is undef.
using Printed = std::variant<std::monostate, Number, std::string>;

// A missing value is undef, which prints as 0 or as nothing. Throws an Error for text that is no number where
// one is needed, and for a `%c` that is no byte.
std::string format(const Format& pattern, std::span<const Printed> values);

}  // namespace percuda
