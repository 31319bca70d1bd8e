#pragma once

#include <string_view>

#include "runtime/data/formats.hpp"

namespace percuda::data {

// Versions 1 to 3 of NumPy's format. The array keeps the file's type unless another is expected; bool is `C`.
Argument read_npy(std::string_view contents, const Expected& expected);
void write_npy(const ArrayView& array, Writer& out);

}  // namespace percuda::data
