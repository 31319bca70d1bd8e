#include "runtime/data/table_fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <limits>

#include "src/support/diagnostic.hpp"
#include "src/support/text.hpp"

namespace percuda::data {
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
  return field.starts_with('#') || is_missing(field) || std::ranges::count(marks, lower_case(field)) > 0;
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

std::string repair_for(std::string_view field) {
  if (marks_missing_value(field)) return "write null for a missing value, or NaN";
  if (is_label(field)) {
    return "text may stand only above the numbers, or in a first column of labels; put # before its row, or "
           "name the columns to read, as in FILE:width,height";
  }
  return "write plain numbers, with no thousands separator or unit, and a comma, semicolon or tab between "
         "them; to leave a column out, name the others, as in FILE:width,height";
}

}  // namespace

std::string place_text(FieldPlace place) {
  return fmt::format("line {}, column {}", place.line, place.column);
}

bool is_value(std::string_view field) { return parse_number(field) || keyword_value(field); }

bool is_missing(std::string_view field) {
  constexpr std::array<std::string_view, 8> marks{"", "NA", "<NA>", "N/A", "#N/A", "n/a", "None", "NaT"};
  return std::ranges::count(marks, field) > 0;
}

bool is_datum(std::string_view field) {
  return is_value(field) || is_missing(field) || with_decimal_comma(field);
}

bool is_label(std::string_view field) {
  if (is_value(field) || marks_missing_value(field)) return false;
  return is_letter_byte(field.front()) || has_word(field) || !has_digit(field);
}

bool may_name_a_row(std::string_view field) {
  if (is_value(field)) return false;
  // `#7` or `#ff0000`, but not a spreadsheet's error value.
  if (field.starts_with('#'))
    return field != "#NV" && field.find_first_of("#/!?", 1) == std::string_view::npos;
  return is_label(field) || std::ranges::count(field, '-') > 1 || std::ranges::count(field, '/') > 1 ||
         std::ranges::count(field, ':') > 0;
}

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

bool may_group_thousands(std::string_view text, char mark) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (mark != '.' && text.find(mark) < text.rfind('.') && text.rfind('.') > text.rfind(mark)) {
    text = text.substr(0, text.rfind('.'));
  }
  const std::vector<std::string_view> groups = split(text, mark);
  const auto has_digits = [](std::string_view group, std::size_t fewest) {
    return group.size() >= fewest && group.size() <= 3 && std::ranges::all_of(group, is_digit_byte);
  };
  return groups.size() > 1 && !text.starts_with('0') && has_digits(groups.front(), 1) &&
         std::all_of(groups.begin() + 1, groups.end(),
                     [&](std::string_view group) { return has_digits(group, 3); });
}

Scalar FieldReader::read(std::string_view field, FieldPlace place) {
  constexpr std::string_view typeset_minus = "\u2212";
  if (field.starts_with(typeset_minus)) {
    return read(fmt::format("-{}", field.substr(typeset_minus.size())), place);
  }
  if (const std::optional<Number> number = parse_number(field)) {
    note_number(field, *number, place);
    return number;
  }
  if (const std::optional<Number> number = with_decimal_comma(field)) {
    note_mark(first_comma_, field, place);
    comma_is_decimal_ |= !may_group_thousands(field, ',');
    return number;
  }
  if (const std::optional<Scalar> value = keyword_value(field)) return *value;
  if (is_missing(field)) return read_missing(field, place);
  fail(Code::Data, fmt::format("{}: {} is not a number", place_text(place), excerpt(field)),
       repair_for(field));
}

Scalar FieldReader::read_missing(std::string_view field, FieldPlace place) {
  if (type_ && info(*type_).is_integer) {
    fail(Code::Data,
         fmt::format("{}: the value is missing, which type '{}' cannot say", place_text(place),
                     info(*type_).letter),
         "write a number there, or give the argument type d to read it as NaN");
  }
  if (missing_count_++ == 0) first_missing_ = Example{std::string(field), place};
  return type_ ? Scalar{Number::fraction(std::numeric_limits<double>::quiet_NaN())} : std::nullopt;
}

void FieldReader::note_number(std::string_view field, Number number, FieldPlace place) {
  if (field.find('.') == std::string_view::npos) {
    has_bare_integer_ |= number.is_integer();
    return;
  }
  note_mark(first_point_, field, place);
  point_is_decimal_ = point_is_decimal_ || !may_group_thousands(field, '.');
  has_trailing_zero_ |= field.ends_with('0');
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

void FieldReader::finish(std::size_t columns, const Warn& warn) const {
  if (first_missing_) {
    warn(fmt::format("{}: the value is missing, and is read as {}{}", place_text(first_missing_->place),
                     type_ ? "NaN" : "undef",
                     missing_count_ > 1 ? fmt::format(" ({} are missing in all)", missing_count_) : ""));
  }
  // Semicolons come from countries where a point groups thousands. Elsewhere, a program that pads 1.5
  // to 1.500 would pad 20 too.
  const bool has_commas = separator_ == ',' && columns > 1;
  const bool is_suspect = separator_ == ';' || (!has_commas && has_bare_integer_ && has_trailing_zero_);
  if (first_point_ && !point_is_decimal_ && is_suspect) {
    warn(fmt::format("{}: the point in {} is read as a decimal point; remove it if it separates thousands",
                     place_text(first_point_->place), excerpt(first_point_->field)));
  }
  // "1,234" is a thousand and more in London, and little more than one in Paris.
  if (!first_comma_ || comma_is_decimal_) return;
  fail(Code::Data,
       fmt::format("{}: the comma in {} may be a decimal comma or separate thousands",
                   place_text(first_comma_->place), excerpt(first_comma_->field)),
       "write decimal points, and no thousands separator");
}

}  // namespace percuda::data
