#include "runtime/data/image.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <vector>

#include "runtime/data/json.hpp"
#include "runtime/jit/module_file.hpp"
#include "src/support/text.hpp"

namespace percuda::data {
namespace {

// What a format can hold.
struct PictureLimits {
  std::string_view name;
  std::string_view channel_counts;  // A digit for each.
  int greatest_sample;
  std::int64_t longest_side;
};

const PictureLimits& limits_of(PictureFormat format) {
  static constexpr std::array<PictureLimits, 6> limits{{
      {"PNG", "1234", UINT16_MAX, 1'000'000},
      {"JPEG", "13", UINT8_MAX, 65'500},
      {"TIFF", "1234", UINT16_MAX, 1'000'000},
      {"WebP", "3", UINT8_MAX, 16'383},
      {"BMP", "3", UINT8_MAX, 1'000'000},
      {"PNM", "13", UINT16_MAX, 1'000'000},
  }};
  return limits.at(static_cast<std::size_t>(format));
}

// By its first bytes, since a picture from the web often has another format's extension.
PictureFormat picture_format_of(std::string_view file) {
  if (file.starts_with("\x89PNG")) return PictureFormat::Png;
  if (file.starts_with("\xFF\xD8")) return PictureFormat::Jpeg;
  if (file.starts_with("II") || file.starts_with("MM")) return PictureFormat::Tiff;
  if (file.starts_with("RIFF") && file.find("WEBP") == 8) return PictureFormat::WebP;
  if (file.starts_with("BM")) return PictureFormat::Bmp;
  if (file.starts_with('P') && file.find_first_of("123456") == 1) return PictureFormat::Pnm;
  fail(Code::Data, "this is not a PNG, JPEG, TIFF, WebP, BMP or PNM picture",
       "convert it; a new extension is not enough");
}

const PictureCodec& load_picture_codec() {
  const std::optional<std::string> path = jit::find_module_path("libpercuda_pictures.so");
  if (!path) {
    fail(Code::Unavailable, "this PerCUDA was built without GraphicsMagick, which pictures need",
         "install it with its headers (Debian and Ubuntu: libgraphicsmagick1-dev), and build PerCUDA again");
  }
  void* const module = ::dlopen(path->c_str(), RTLD_LAZY | RTLD_LOCAL);
  const void* const codec = module ? ::dlsym(module, picture_codec_symbol) : nullptr;
  if (!codec) {
    fail(Code::Unavailable,
         fmt::format("GraphicsMagick, which pictures need, could not be loaded ({})", ::dlerror()),
         "install its library (Debian and Ubuntu: libgraphicsmagick-q16-3)");
  }
  return **static_cast<const PictureCodec* const*>(codec);
}

const PictureCodec& picture_codec() {
  static const PictureCodec& codec = load_picture_codec();
  return codec;
}

std::int64_t channels_of(const Shape& shape) { return shape.size() == 3 ? shape[2] : 1; }

std::string shapes_text(const PictureLimits& limits) {
  constexpr std::array shapes{"HxW (grey)", "HxWx2 (grey and alpha)", "HxWx3 (RGB)", "HxWx4 (RGBA)"};
  std::vector<std::string> allowed;
  for (const char count : limits.channel_counts) allowed.emplace_back(shapes.at(count - '1'));
  return joined(allowed, ", ");
}

std::vector<std::uint16_t> samples_of(const ArrayView& array, const PictureLimits& limits) {
  std::vector<std::uint16_t> samples(array.size());
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const Scalar element = array[index];
    const double value = element ? element->as_double() : -1;
    if (value < 0 || value > limits.greatest_sample || value != std::trunc(value)) {
      fail(Code::Data,
           fmt::format("a {} picture holds whole numbers from 0 to {}, but element {} is {}", limits.name,
                       limits.greatest_sample, subscripts_text(array.shape(), index),
                       element ? number_text(*element) : "undef"),
           "scale the values to 0 to 255 in the kernel, and give the argument type C to drop fractions");
    }
    samples[index] = static_cast<std::uint16_t>(value);
  }
  return samples;
}

Picture picture_of(const ArrayView& array, const PictureLimits& limits, const Warn& warn) {
  const Shape& shape = array.shape();
  Picture picture{static_cast<std::size_t>(shape[0]), static_cast<std::size_t>(shape[1]),
                  static_cast<std::size_t>(channels_of(shape))};
  const std::vector<std::uint16_t> samples = samples_of(array, limits);
  const std::uint16_t greatest = std::ranges::max(samples);
  const bool is_deep_type = array.storage() == Storage::U16 && limits.greatest_sample > UINT8_MAX;
  if (!is_deep_type && greatest <= UINT8_MAX) {
    picture.samples.resize(samples.size());
    std::ranges::transform(samples, picture.samples.begin(),
                           [](std::uint16_t sample) { return static_cast<std::byte>(sample); });
    return picture;
  }
  if (!is_deep_type)
    warn(fmt::format("it holds {}, so the picture has 16 bits, and white is 65535", greatest));
  const std::span<const std::byte> bytes = std::as_bytes(std::span(samples));
  picture.bits = 16;
  picture.samples.assign(bytes.begin(), bytes.end());
  return picture;
}

template <class Use>
auto using_codec(std::string_view done, const Use& use) {
  try {
    return use(picture_codec());
  } catch (const std::runtime_error& error) {
    fail(Code::Data, fmt::format("the picture cannot be {}: {}", done, error.what()));
  }
}

}  // namespace

std::optional<Diagnostic> why_no_pictures() {
  try {
    picture_codec();
  } catch (const Error& error) {
    return error.diagnostic();
  }
  return std::nullopt;
}

Argument read_image(std::string_view contents, const Expected& expected) {
  const PictureFormat format = picture_format_of(contents);
  const auto [picture, pictures] =
      using_codec("decoded", [&](const PictureCodec& codec) { return codec.decode(contents, format); });
  if (pictures > 1) expected.warn(fmt::format("it holds {} pictures, and only the first is read", pictures));

  Shape shape{static_cast<std::int64_t>(picture.height), static_cast<std::int64_t>(picture.width)};
  if (picture.channels > 1) shape.push_back(static_cast<std::int64_t>(picture.channels));
  auto array = std::make_shared<runtime::Array>(picture.bits == 8 ? Storage::U8 : Storage::U16, shape);
  std::ranges::copy(picture.samples, array->on_host(runtime::Access::Overwrite).begin());
  return expected.type && expected.type != array->storage() ? array->converted(*expected.type) : array;
}

void check_image_shape(PictureFormat format, const Shape& shape) {
  const PictureLimits& limits = limits_of(format);
  const auto is_its_count = [&](char count) { return count - '0' == channels_of(shape); };
  if (shape.size() < 2 || shape.size() > 3 || std::ranges::none_of(limits.channel_counts, is_its_count)) {
    fail(Code::Data, fmt::format("an array of shape {} is not a {} picture", shape_text(shape), limits.name),
         "the shapes are " + shapes_text(limits));
  }
  if (shape[0] == 0 || shape[1] == 0) {
    fail(Code::Data, fmt::format("a picture of shape {} has no pixels", shape_text(shape)));
  }
  if (shape[0] > limits.longest_side || shape[1] > limits.longest_side) {
    fail(Code::Data,
         fmt::format("a {} picture of shape {} is too large: the limit is {} pixels a side", limits.name,
                     shape_text(shape), limits.longest_side),
         "save it as .npy");
  }
  picture_codec();  // If it is missing, that shows before the kernel runs.
}

void write_image(PictureFormat format, const ArrayView& array, Writer& out, const Warn& warn) {
  const Picture picture = picture_of(array, limits_of(format), warn);
  out.write(using_codec("encoded", [&](const PictureCodec& codec) { return codec.encode(picture, format); }));
}

}  // namespace percuda::data
