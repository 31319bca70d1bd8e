#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/support/number.hpp"

namespace percuda::cli {

struct FieldPlace {
  std::size_t line = 0;
  std::size_t column = 0;  // From 1, in fields.
};

// "line 3, column 2".
std::string place_text(FieldPlace place);

// A number, `null`, `true` or `false`.
bool is_value(std::string_view field);

// Whether the fields are a title, a header or a row of units. They are not if one is a number, or was
// probably meant for one, as "12%" is: dropping that row would lose data.
bool is_heading(const std::vector<std::string>& fields);

// A number whose decimal mark may be a comma.
std::optional<Number> with_decimal_comma(std::string_view field);

[[noreturn]] void fail_empty_field(FieldPlace place);

// Reads the numbers of one table, which all have the same decimal mark: a point or a comma.
class FieldReader {
 public:
  Scalar read(std::string_view field, FieldPlace place);
  // Throws if the table's commas may as well separate thousands.
  void finish() const;
  bool has_seen_decimal_mark() const { return first_point_ || first_comma_; }

 private:
  struct Example {
    std::string field;
    FieldPlace place;
  };

  void note_mark(std::optional<Example>& first, std::string_view field, FieldPlace place);

  std::optional<Example> first_point_;
  std::optional<Example> first_comma_;
  bool comma_is_decimal_ = false;
};

}  // namespace percuda::cli
