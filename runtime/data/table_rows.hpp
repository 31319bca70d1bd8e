#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace percuda::data {

struct TableRow {
  enum class Kind {
    Filled,
    Empty,    // Separators alone, or `""`.
    Blank,    // Nothing at all.
    Comment,  // Its fields are what follows the `#`.
  };

  Kind kind = Kind::Filled;
  std::size_t line = 0;             // Where it starts, from 1.
  std::vector<std::string> fields;  // Without their quotes, or blanks around them.
  bool starts_with_quote = false;
  bool ends_with_quote = false;
  bool may_be_data = false;  // A comment with no blank after its `#`, such as `#ff0000,1,2`.

  // The first field that is not empty, and the place after the last. Only for a row with fields.
  std::size_t begin() const;
  std::size_t end() const;
  // A comment as a filled row, whose first field starts with the `#`.
  TableRow as_data() const;
};

// The separator that a first line such as `sep=;` names, or else the tab, semicolon, bar or blank between the
// numbers of the table, or else `usual`.
char find_separator(std::string_view text, char usual);

// Gives the rows of a text one by one. A `sep=` line is a comment.
class RowReader {
 public:
  RowReader(std::string_view text, char separator);
  ~RowReader();

  std::optional<TableRow> next();

 private:
  class Parser;

  TableRow comment(std::string_view line) const;

  std::string_view unread_;
  char separator_;
  std::size_t line_ = 0;
  std::unique_ptr<Parser> parser_;
};

}  // namespace percuda::data
