#include "src/percudac/data/image.hpp"

#include <fmt/core.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <climits>
#include <cmath>
#include <cstring>
#include <memory>
#include <vector>

#include "src/percudac/data/json.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::cli {
namespace {

constexpr int jpeg_quality = 95;
constexpr std::int64_t longest_jpeg_side = 65535;
constexpr std::int64_t longest_png_side = 1 << 21;
// The encoders count bytes in an `int`, and double their buffers as they grow.
constexpr std::size_t most_image_samples = std::size_t{1} << 29;

int channels_of(const Shape& shape) { return shape.size() == 3 ? static_cast<int>(shape[2]) : 1; }

void check_picture_size(const Shape& shape, std::int64_t longest_side) {
  const std::size_t samples = runtime::checked_size(Storage::U8, shape);
  if (samples == 0) fail(Code::Data, fmt::format("a picture of shape {} has no pixels", shape_text(shape)));
  if (shape[0] > longest_side || shape[1] > longest_side || samples > most_image_samples) {
    fail(Code::Data,
         fmt::format("a picture of shape {} is too large: the limits are {} pixels a side and {} elements",
                     shape_text(shape), longest_side, most_image_samples),
         "save it as .npy");
  }
}

std::vector<unsigned char> samples_of(const ArrayView& array) {
  std::vector<unsigned char> samples(array.size());
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const Scalar element = array[index];
    const double value = element ? element->as_double() : -1;
    if (value < 0 || value > UCHAR_MAX || value != std::trunc(value)) {
      fail(Code::Data,
           fmt::format("a picture holds whole numbers from 0 to 255, but element {} is {}",
                       subscripts_text(array.shape(), index), element ? number_text(*element) : "undef"),
           "scale the values to that range in the kernel, and give the argument type C to drop fractions");
    }
    samples[index] = static_cast<unsigned char>(value);
  }
  return samples;
}

// The encoders are C, so nothing may throw through them: they fill a string, which is written afterwards.
void append_encoded(void* encoded, void* bytes, int count) noexcept {
  static_cast<std::string*>(encoded)->append(static_cast<const char*>(bytes), count);
}

using Encoder = int (*)(stbi_write_func*, void*, int, int, int, const void*, int);

void encode_picture(const ArrayView& array, Encoder encoder, int option, Writer& out) {
  const Shape& shape = array.shape();
  std::string encoded;
  if (!encoder(append_encoded, &encoded, static_cast<int>(shape[1]), static_cast<int>(shape[0]),
               channels_of(shape), samples_of(array).data(), option)) {
    fail(Code::Memory, "out of memory while encoding the picture");
  }
  out.write(encoded);
}

}  // namespace

Argument read_image(std::string_view contents, const Expected& expected) {
  // The library knows more formats, and would take almost any bytes for one of them.
  if (!contents.starts_with("\x89PNG") && !contents.starts_with("\xFF\xD8")) {
    fail(Code::Data, "this is not a PNG or JPEG picture", "convert it; a new extension is not enough");
  }
  if (contents.size() > INT_MAX) fail(Code::Data, "a picture's file must be under 2 GiB");
  const auto* const bytes = reinterpret_cast<const stbi_uc*>(contents.data());
  const int length = static_cast<int>(contents.size());

  int width = 0;
  int height = 0;
  int channels = 0;
  const bool deep = stbi_is_16_bit_from_memory(bytes, length) != 0;
  std::unique_ptr<void, decltype(&stbi_image_free)> pixels(nullptr, stbi_image_free);
  if (deep) {
    pixels.reset(stbi_load_16_from_memory(bytes, length, &width, &height, &channels, 0));
  } else {
    pixels.reset(stbi_load_from_memory(bytes, length, &width, &height, &channels, 0));
  }
  if (!pixels) {
    const char* const reason = stbi_failure_reason();
    fail(Code::Data,
         fmt::format("the picture cannot be decoded: {}", reason && *reason ? reason : "it is damaged"));
  }

  Shape shape{height, width};
  if (channels > 1) shape.push_back(channels);
  auto array = std::make_shared<runtime::Array>(deep ? Storage::U16 : Storage::U8, shape);
  std::memcpy(array->on_host(runtime::Access::Overwrite).data(), pixels.get(), array->size_in_bytes());
  return expected.type && expected.type != array->storage() ? array->converted(*expected.type) : array;
}

void check_png_shape(const Shape& shape) {
  if (shape.size() != 2 && (shape.size() != 3 || shape[2] < 1 || shape[2] > 4)) {
    fail(Code::Data, fmt::format("an array of shape {} is not a PNG picture", shape_text(shape)),
         "the shapes are HxW (grey), HxWx2 (grey and alpha), HxWx3 (RGB) and HxWx4 (RGBA)");
  }
  check_picture_size(shape, longest_png_side);
}

void check_jpeg_shape(const Shape& shape) {
  if (shape.size() != 2 && (shape.size() != 3 || (shape[2] != 1 && shape[2] != 3))) {
    fail(Code::Data, fmt::format("an array of shape {} is not a JPEG picture", shape_text(shape)),
         "the shapes are HxW (grey) and HxWx3 (RGB); a .png also takes an alpha channel");
  }
  check_picture_size(shape, longest_jpeg_side);
}

void write_png(const ArrayView& array, Writer& out) {
  constexpr int dense_rows = 0;
  encode_picture(array, stbi_write_png_to_func, dense_rows, out);
}

void write_jpeg(const ArrayView& array, Writer& out) {
  encode_picture(array, stbi_write_jpg_to_func, jpeg_quality, out);
}

}  // namespace percuda::cli
