#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/data/formats.hpp"
#include "src/support/number.hpp"

namespace percuda::data {

struct FieldPlace {
  std::size_t line = 0;
  std::size_t column = 0;  // From 1, in fields.
};

// "line 3, column 2".
std::string place_text(FieldPlace place);

// A number, `null`, `true` or `false`.
bool is_value(std::string_view field);

// An empty field, or what R, pandas and Excel's users write for a missing value, such as `NA`.
bool is_missing(std::string_view field);
// What may stand among the numbers: a value, with either decimal mark, or a missing one.
bool is_datum(std::string_view field);
// Text that was not meant for a number.
bool is_label(std::string_view field);
// A label, a date or a time.
bool may_name_a_row(std::string_view field);

// Whether the fields are a title, a header or a row of units. They are not if one is a number, or was
// probably meant for one, as "12%" is: dropping that row would lose data.
bool is_heading(const std::vector<std::string>& fields);

// A number whose decimal mark may be a comma.
std::optional<Number> with_decimal_comma(std::string_view field);

// Whether the digits are grouped in threes by this mark, as in "1,234" or "-12 345 678.5".
bool may_group_thousands(std::string_view text, char mark);

// Reads the numbers of one table, which all have the same decimal mark: a point or a comma.
class FieldReader {
 public:
  FieldReader(char separator, std::optional<Storage> type) : separator_(separator), type_(type) {}

  // For a table whose form shows that its commas separate no thousands.
  void take_commas_as_decimal() { comma_is_decimal_ = true; }
  // A missing value is NaN in a floating-point type, and otherwise undef.
  Scalar read(std::string_view field, FieldPlace place);
  // Throws if the table's commas may as well separate thousands.
  void finish(std::size_t columns, const Warn& warn) const;

 private:
  struct Example {
    std::string field;
    FieldPlace place;
  };

  Scalar read_missing(std::string_view field, FieldPlace place);
  void note_number(std::string_view field, Number number, FieldPlace place);
  void note_mark(std::optional<Example>& first, std::string_view field, FieldPlace place);

  char separator_;
  std::optional<Storage> type_;
  std::optional<Example> first_missing_;
  std::size_t missing_count_ = 0;
  std::optional<Example> first_point_;
  std::optional<Example> first_comma_;
  bool comma_is_decimal_ = false;
  bool point_is_decimal_ = false;
  bool has_bare_integer_ = false;
  bool has_trailing_zero_ = false;  // After a point.
};

}  // namespace percuda::data
