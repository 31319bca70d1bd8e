#include "runtime/collective/device_code.hpp"

#include <fmt/core.h>

#include "runtime/collective/base_text.hpp"
#include "runtime/collective/ordered_sum_text.hpp"
#include "runtime/collective/ordered_text.hpp"
#include "runtime/collective/scan_text.hpp"
#include "runtime/collective/segmented_fold_text.hpp"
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

std::string ordered_sum_code(const SumTypes& types) {
  return fmt::format(
      "{}{}namespace pc {{ using Element = {}; using Real = {}; using Term = {}; constexpr bool writes_sums "
      "= {}; }}\n{}",
      base_text, ordered_text, info(types.element).c_type, info(types.arithmetic).c_type,
      info(types.terms).c_type, types.writes_sums, ordered_sum_text);
}

std::string segmented_fold_code(Storage element, bool is_single, pc::ordered::Operation operation) {
  return fmt::format(
      "{}{}namespace pc::ordered {{ using Element = {}; using Update = Step<Element, {}, Operation({})>; "
      "}}\n{}",
      base_text, ordered_text, info(element).c_type, is_single ? "float" : "double",
      static_cast<int>(operation), segmented_fold_text);
}

}  // namespace percuda::collective
