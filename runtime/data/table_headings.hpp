#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "runtime/data/table_layout.hpp"

// The doubts at the border between a table's headings and its data. Each is a warning, or an error if neither
// reading is the likely one.
namespace percuda::data {

// Whether the fields are the integers from this one up.
bool counts_up_from(std::span<const std::string> fields, std::int64_t first);

// Whether the last of the headings may be a value, or fits the data badly.
void check_header(std::span<const TableRow> headings, std::span<const TableRow> data,
                  const TableLayout& layout, const Warn& warn);

// For data that no header names: whether its first row may be one, or its separator group thousands.
void check_first_row(std::span<const TableRow> data, const TableLayout& layout, const Warn& warn);

}  // namespace percuda::data
