#include "src/percudac/data/table_fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "src/support/diagnostic.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

bool is_digit_byte(char byte) { return std::isdigit(static_cast<unsigned char>(byte)) != 0; }
bool is_letter_byte(char byte) { return std::isalpha(static_cast<unsigned char>(byte)) != 0; }

// The value of `null`, `true` or `false`, in any letter case.
std::optional<Scalar> keyword_value(std::string_view field) {
  const std::string word = lower_case(field);
  if (word == "null") return std::make_optional<Scalar>();
  if (word == "true" || word == "false") return Number::integer(word == "true" ? 1 : 0);
  return std::nullopt;
}

bool marks_missing_value(std::string_view field) {
  constexpr std::array<std::string_view, 16> marks{"na",     "n/a",     "n.a.",    "n.d.", "nil", "none",
                                                   "undef",  "missing", "unknown", "tbd",  "-",   "--",
                                                   "\u2013", "\u2014",  ".",       "?"};
  return field.starts_with('#') || std::ranges::find(marks, lower_case(field)) != marks.end();
}

bool has_word(std::string_view field) {
  int run = 0;
  return std::ranges::any_of(field, [&](char byte) {
    run = is_letter_byte(byte) ? run + 1 : 0;
    return run == 3;
  });
}

// East Asian keyboards type the full-width ones, U+FF10 to U+FF19.
bool has_digit(std::string_view field) {
  const auto is_full_width_digit = [&](char last) {
    return field.find(std::string{'\xEF', '\xBC', last}) != std::string_view::npos;
  };
  return std::ranges::any_of(field, is_digit_byte) ||
         std::ranges::any_of(std::string_view("\x90\x91\x92\x93\x94\x95\x96\x97\x98\x99"),
                             is_full_width_digit);
}

bool is_label(std::string_view field) {
  if (field.empty() || is_value(field) || marks_missing_value(field)) {
    return false;
  }
  return is_letter_byte(field.front()) || has_word(field) || !has_digit(field);
}

// "1,234" is a thousand and more in London, and little more than one in Paris.
bool may_group_thousands(std::string_view field) {
  field.remove_prefix(field.find_first_not_of("+-"));
  const std::size_t comma = field.find(',');
  return comma >= 1 && comma <= 3 && !field.starts_with('0') && field.size() == comma + 4 &&
         std::ranges::all_of(field.substr(comma + 1), is_digit_byte);
}

std::string repair_for(std::string_view field) {
  if (marks_missing_value(field)) return "write null for a missing value, or NaN";
  if (is_label(field)) {
    return "text may stand only in the rows above the numbers; remove its row or its column, or put # "
           "before a heading that has numbers in it";
  }
  return "write plain numbers, with no thousands separator or unit, and a comma, semicolon or tab between "
         "them; remove a column of dates or times";
}

}  // namespace

std::string place_text(FieldPlace place) {
  return fmt::format("line {}, column {}", place.line, place.column);
}

bool is_value(std::string_view field) { return parse_number(field) || keyword_value(field); }

bool is_heading(const std::vector<std::string>& fields) {
  const auto is_no_number = [](std::string_view field) {
    return field.empty() || marks_missing_value(field) || is_label(field);
  };
  return std::ranges::any_of(fields, is_label) && std::ranges::all_of(fields, is_no_number);
}

std::optional<Number> with_decimal_comma(std::string_view field) {
  std::string text(field);
  std::ranges::replace(text, ',', '.');
  return parse_number(text);
}

void fail_empty_field(FieldPlace place) {
  fail(Code::Data, fmt::format("{}: the field is empty", place_text(place)),
       "write a number, or null for undef");
}

Scalar FieldReader::read(std::string_view field, FieldPlace place) {
  constexpr std::string_view typeset_minus = "\u2212";
  if (field.starts_with(typeset_minus)) {
    return read(fmt::format("-{}", field.substr(typeset_minus.size())), place);
  }
  if (const std::optional<Number> number = parse_number(field)) {
    if (field.find('.') != std::string_view::npos) note_mark(first_point_, field, place);
    return number;
  }
  if (const std::optional<Number> number = with_decimal_comma(field)) {
    note_mark(first_comma_, field, place);
    comma_is_decimal_ |= !may_group_thousands(field);
    return number;
  }
  if (const std::optional<Scalar> value = keyword_value(field)) return *value;
  if (field.empty()) fail_empty_field(place);
  fail(Code::Data, fmt::format("{}: {} is not a number", place_text(place), excerpt(field)),
       repair_for(field));
}

void FieldReader::note_mark(std::optional<Example>& first, std::string_view field, FieldPlace place) {
  if (!first) first = Example{std::string(field), place};
  if (!first_point_ || !first_comma_) return;
  fail(Code::Data,
       fmt::format("{}: {} has a comma, but {} at {} has a point", place_text(first_comma_->place),
                   excerpt(first_comma_->field), excerpt(first_point_->field),
                   place_text(first_point_->place)),
       "use one decimal mark throughout, and no thousands separator");
}

void FieldReader::finish() const {
  if (!first_comma_ || comma_is_decimal_) return;
  fail(Code::Data,
       fmt::format("{}: the comma in {} may be a decimal comma or separate thousands",
                   place_text(first_comma_->place), excerpt(first_comma_->field)),
       "write decimal points, and no thousands separator");
}

}  // namespace percuda::cli
