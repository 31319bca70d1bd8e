#pragma once

#include <string_view>

#include "runtime/data/formats.hpp"

namespace percuda::data {

// Rows of numbers, as spreadsheets and people write them. A single row or column has rank 1, unless the
// kernel subscripts it twice.
Argument read_csv(std::string_view text, const Expected& expected);
Argument read_tsv(std::string_view text, const Expected& expected);

void check_table_shape(const Shape& shape);
// An array of rank 1 is a column.
void write_csv(const ArrayView& array, Writer& out);
void write_tsv(const ArrayView& array, Writer& out);

}  // namespace percuda::data
