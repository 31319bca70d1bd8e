#pragma once

#include <optional>
#include <string_view>

#include "runtime/data/picture_codec.hpp"

namespace percuda::data {

// What a file says of itself and GraphicsMagick does not pass on.
struct Declared {
  std::optional<bool> is_grey;  // A colour picture keeps its three channels even if all its pixels are grey.
  std::optional<int> bits;
  std::string_view exif;
};

// Throws std::runtime_error for what GraphicsMagick would misread without a word: a PNG chunk with a wrong
// checksum, or TIFF samples that are signed or fractions.
Declared inspect_picture(std::string_view file, PictureFormat format);

}  // namespace percuda::data
