#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/data/formats.hpp"
#include "runtime/data/table_rows.hpp"

namespace percuda::data {

// Where a table's numbers are, among its titles, header, row labels and margins.
struct TableLayout {
  char separator = ',';
  std::optional<TableRow> header;
  std::size_t first_line = 0;        // Of the rows of data.
  std::vector<std::size_t> columns;  // The fields to read, from 0.
  // A row has no other field that is filled but those from `begin` to `end`, and it reaches `end`.
  std::size_t begin = 0;
  std::size_t end = 0;
  bool is_by_name = false;
  bool has_labels = false;  // In its first field, which may then start with `#`.
};

// All the columns of numbers. The first rows of the text decide.
TableLayout find_layout(std::string_view text, char separator, const Warn& warn);

// The columns with these names, which have commas between them. The others may hold anything.
TableLayout find_named_columns(std::string_view text, char likely_separator, std::string_view names);

}  // namespace percuda::data
