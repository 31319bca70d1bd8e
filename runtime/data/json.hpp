#pragma once

#include <string>
#include <string_view>

#include "runtime/data/formats.hpp"

namespace percuda::data {

// True and false are 1 and 0, and NaN and Infinity may be bare, as Python writes them. In a rectangle of
// numbers, a string must look like a number.
Argument read_json(std::string_view text, const Expected& expected);

// Text that reads back as exactly this number. A whole double below 2**63 is spelt as an integer.
std::string number_text(Number number);
// The same in JSON: undef is null, and Inf, -Inf and NaN are strings.
std::string json_scalar(const Scalar& scalar);
std::string json_string(std::string_view text);
bool is_utf8(std::string_view text);
// The keys of a hash are sorted.
void write_json(const Argument& value, Writer& out);
// A whole file, which reads back as the same data. A double past 2**53 is spelt as one, and a string must be
// UTF-8.
void save_json(const ArrayView& array, Writer& out);
void save_json(const Argument& value, Writer& out);

}  // namespace percuda::data
