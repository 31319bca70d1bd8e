#pragma once

#include <string_view>

#include "src/percudac/data/formats.hpp"

namespace percuda::cli {

// A grey picture is rows x columns; any other has a third extent, of 2 (grey and alpha), 3 (RGB) or 4 (RGBA).
// The type is `C`, or `S` for 16 bits, unless another is expected.
Argument read_image(std::string_view contents, const Expected& expected);

void check_png_shape(const Shape& shape);
void check_jpeg_shape(const Shape& shape);
// The elements must be whole numbers from 0 to 255.
void write_png(const ArrayView& array, Writer& out);
void write_jpeg(const ArrayView& array, Writer& out);

}  // namespace percuda::cli
