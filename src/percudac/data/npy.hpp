#pragma once

#include <string_view>

#include "src/percudac/data/formats.hpp"

namespace percuda::cli {

// Versions 1 to 3 of NumPy's format. The array keeps the file's type unless another is expected; bool is `C`.
Argument read_npy(std::string_view contents, const Expected& expected);
void write_npy(const ArrayView& array, Writer& out);

}  // namespace percuda::cli
