#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// What the runtime asks of libpercuda_pictures.so.
namespace percuda::data {

enum class PictureFormat { Png, Jpeg, Tiff, WebP, Bmp, Pnm };

struct Picture {
  std::size_t height = 0;
  std::size_t width = 0;
  std::size_t channels = 0;        // Grey, grey and alpha, RGB, or RGBA.
  int bits = 8;                    // Of a sample: 8 or 16.
  std::vector<std::byte> samples;  // Row by row, from the top.
};

struct DecodedFile {
  Picture first;
  std::size_t pictures = 1;
};

// Both functions throw std::runtime_error.
class PictureCodec {
 public:
  // The picture is turned as its EXIF data say.
  virtual DecodedFile decode(std::string_view file, PictureFormat format) const = 0;
  virtual std::string encode(const Picture& picture, PictureFormat format) const = 0;

 protected:
  ~PictureCodec() = default;
};

// The module exports a `const PictureCodec*` of this name.
inline constexpr const char* picture_codec_symbol = "percuda_picture_codec";

}  // namespace percuda::data
