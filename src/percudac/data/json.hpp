#pragma once

#include <string>
#include <string_view>

#include "src/percudac/data/formats.hpp"

namespace percuda::cli {

// A number, null, or rectangular arrays of them. A string must look like a number; true and false are 1 and
// 0.
Argument read_json(std::string_view text, const Expected& expected);

// Text that reads back as exactly this number. A whole double below 2**63 is spelt as an integer.
std::string number_text(Number number);
// The same in JSON: undef is null, and Inf, -Inf and NaN are strings.
std::string json_scalar(const Scalar& scalar);
std::string json_string(std::string_view text);
void write_json(const ArrayView& array, Writer& out);

}  // namespace percuda::cli
