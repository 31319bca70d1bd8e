#include "runtime/collective/device_code.hpp"

#include <fmt/core.h>

#include "runtime/collective/base_text.hpp"
#include "runtime/collective/scan_text.hpp"
#include "runtime/collective/sort_text.hpp"

namespace percuda::collective {

std::string scan_code(Storage values, bool sums_are_fractions) {
  return fmt::format(
      "{}namespace pc {{ using Element = {}; using Sum = {}; constexpr bool is_unsigned = {}; }}\n{}",
      base_text, info(values).c_type, sums_are_fractions ? "double" : "u64", values == Storage::U64,
      scan_text);
}

std::string sort_code(std::size_t key_bytes, std::size_t count_bytes) {
  return fmt::format("{}namespace pc {{ using Key = u{}; using Count = u{}; }}\n{}", base_text, key_bytes * 8,
                     count_bytes * 8, sort_text);
}

}  // namespace percuda::collective
