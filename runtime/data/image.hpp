#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/data/formats.hpp"
#include "runtime/data/picture_codec.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::data {

// Why pictures cannot be read or saved here, or nothing if they can. Asking loads their library.
std::optional<Diagnostic> why_no_pictures();

// A grey picture is rows x columns; any other has a third extent, of 2 (grey and alpha), 3 (RGB) or 4 (RGBA).
// The type is `C`, or `S` for 16 bits, unless another is expected.
Argument read_image(std::string_view contents, const Expected& expected);

void check_image_shape(PictureFormat format, const Shape& shape);
// The elements must be whole numbers. They get 16 bits if their type is `S`, or if one is above 255.
void write_image(PictureFormat format, const ArrayView& array, Writer& out, const Warn& warn);

}  // namespace percuda::data
