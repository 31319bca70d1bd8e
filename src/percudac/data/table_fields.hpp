#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "src/support/number.hpp"

namespace percuda::cli {

struct FieldPlace {
  std::size_t line = 0;
  std::size_t column = 0;  // From 1, in fields.
};

// "line 3, column 2".
std::string place_text(FieldPlace place);

// Whether the field may be part of a title or a header. A number may not, nor what was probably meant for
// one, such as "12%" or "N/A": dropping that row would lose data.
bool is_label(std::string_view field);

// Reads the numbers of one table, which all have the same decimal mark: a point or a comma.
class FieldReader {
 public:
  Scalar read(std::string_view field, FieldPlace place);
  // Throws if the table's commas may as well separate thousands.
  void finish() const;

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
