#include "src/percudac/data/table_headings.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "src/percudac/data/table_fields.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

bool is_hedge(std::string_view words) {
  constexpr std::array<std::string_view, 20> hedges{
      "about",     "above",  "almost", "approx",  "approximately", "around",    "at least",
      "at most",   "below",  "ca",     "circa",   "est",           "less than", "maybe",
      "more than", "nearly", "over",   "roughly", "under",         "up to"};
  words = words.substr(0, words.find_last_not_of(" .-+") + 1);
  return std::ranges::find(hedges, lower_case(words)) != hedges.end();
}

bool is_year(std::string_view word) {
  return word.size() == 4 && word.find_first_not_of(decimal_digits) == std::string_view::npos &&
         (word.starts_with("19") || word.starts_with("20"));
}

}  // namespace

bool reads_as_quantity(std::string_view field) {
  const std::size_t start = field.find_first_of(decimal_digits);
  if (start == std::string_view::npos) return false;
  const std::string_view before = field.substr(0, start);
  const std::string_view number = field.substr(start, field.find_first_not_of("0123456789.,", start) - start);
  // Not "Ca2", which is a name.
  if (is_hedge(before)) return before.find_first_of(" .") != std::string_view::npos;
  const std::string_view after = field.substr(start + number.size());
  const bool has_one_word_after =
      after.starts_with(' ') && trimmed(after).find(' ') == std::string_view::npos;
  return (before.empty() || before == "-") && has_one_word_after && !is_year(number);
}

bool mentions_number(std::string_view field) {
  return std::ranges::any_of(split(field, ' '), [](std::string_view word) {
    return word.find_first_of(decimal_digits) != std::string_view::npos && with_decimal_comma(word);
  });
}

bool mentions_fraction(std::string_view field) {
  return std::ranges::any_of(split(field, ' '), [](std::string_view word) {
    return word.find_first_of(".,") < word.size() - 1 && with_decimal_comma(word);
  });
}

}  // namespace percuda::cli
