#include <magick/api.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <stdexcept>

#include "runtime/data/magick/declared.hpp"
#include "runtime/data/picture_codec.hpp"

namespace percuda::data {
namespace {

constexpr int jpeg_quality = 95;

using ImagePtr = std::unique_ptr<Image, decltype(&DestroyImageList)>;
using ImageInfoPtr = std::unique_ptr<ImageInfo, decltype(&DestroyImageInfo)>;

// Most warnings concern what is not read, such as a colour profile. That of a corrupt image means lost
// pixels.
void check(const ExceptionInfo& report, bool has_succeeded) {
  if (has_succeeded && report.severity < ErrorException && report.severity != CorruptImageWarning) return;
  throw std::runtime_error(report.reason ? report.reason : "it is damaged");
}

struct Report : ExceptionInfo {
  Report() : ExceptionInfo() { GetExceptionInfo(this); }
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;
  ~Report() { DestroyExceptionInfo(this); }

  ImagePtr checked(Image* made) const {
    ImagePtr image(made, DestroyImageList);
    check(*this, made != nullptr);
    return image;
  }
};

const char* coder_of(PictureFormat format) {
  constexpr std::array coders{"PNG", "JPEG", "TIFF", "WEBP", "BMP", "PNM"};
  return coders.at(static_cast<std::size_t>(format));
}

const char* channel_letters(const Picture& picture) {
  return std::array{"I", "IA", "RGB", "RGBA"}.at(picture.channels - 1);
}

StorageType sample_type(const Picture& picture) { return picture.bits == 8 ? CharPixel : ShortPixel; }

// The coder is named, so that the library does not guess another format, or run a program to convert it.
ImageInfoPtr settings_for(const char* coder) {
  Report report;
  check(report, InitializeMagickEx(nullptr, MAGICK_OPT_NO_SIGNAL_HANDER, &report) == MagickPass);
  ImageInfoPtr settings(CloneImageInfo(nullptr), DestroyImageInfo);
  MagickStrlCpy(settings->magick, coder, MaxTextExtent);
  MagickStrlCpy(settings->filename, (std::string(coder) + ":").c_str(), MaxTextExtent);
  return settings;
}

bool is_stored_as_grey(const Image& image) {
  if (image.storage_class != PseudoClass) return IsGrayColorspace(image.colorspace);
  return std::ranges::all_of(std::span(image.colormap, image.colors), [](const PixelPacket& colour) {
    return colour.red == colour.green && colour.red == colour.blue;
  });
}

// Only the JPEG and TIFF coders look for it themselves. The EXIF parser wants the prefix that a JPEG has.
OrientationType orientation_of(Image& image, std::string_view exif) {
  if (image.orientation != UndefinedOrientation) return image.orientation;
  std::size_t size = 0;
  if (const unsigned char* const profile = GetImageProfile(&image, "EXIF", &size); profile && exif.empty()) {
    exif = {reinterpret_cast<const char*>(profile), size};
  }
  constexpr std::string_view prefix("Exif\0\0", 6);
  const std::string block = std::string(exif.starts_with(prefix) ? "" : prefix).append(exif);
  SetImageProfile(&image, "EXIF", reinterpret_cast<const unsigned char*>(block.data()), block.size());
  const ImageAttribute* const tag = GetImageAttribute(&image, "EXIF:Orientation");
  const char digit = tag && tag->value ? *tag->value : '0';
  return digit >= '1' && digit <= '8' ? static_cast<OrientationType>(digit - '0') : UndefinedOrientation;
}

class MagickCodec final : public PictureCodec {
 public:
  DecodedFile decode(std::string_view file, PictureFormat format) const override {
    const Declared declared = inspect_picture(file, format);
    const ImageInfoPtr settings = settings_for(coder_of(format));
    Report report;
    ImagePtr image = report.checked(BlobToImage(settings.get(), file.data(), file.size(), &report));
    DecodedFile decoded{.pictures = GetImageListLength(image.get())};
    Picture& picture = decoded.first;
    picture.channels =
        (declared.is_grey.value_or(is_stored_as_grey(*image)) ? 1 : 3) + (image->matte ? 1 : 0);
    picture.bits = declared.bits.value_or(image->depth) > 8 ? 16 : 8;
    if (picture.bits > QuantumDepth) throw std::runtime_error("this GraphicsMagick was built for 8 bits");

    if (const OrientationType orientation = orientation_of(*image, declared.exif);
        orientation > TopLeftOrientation) {
      image = report.checked(AutoOrientImage(image.get(), orientation, &report));
    }
    if (const bool is_rgb = IsRGBColorspace(image->colorspace); !is_rgb) {
      check(image->exception, TransformColorspace(image.get(), RGBColorspace) == MagickPass);
    }
    picture.height = image->rows;
    picture.width = image->columns;
    picture.samples.resize(picture.height * picture.width * picture.channels * picture.bits / 8);
    image->is_grayscale = picture.channels < 3;
    check(report, DispatchImage(image.get(), 0, 0, picture.width, picture.height, channel_letters(picture),
                                sample_type(picture), picture.samples.data(), &report) == MagickPass);
    return decoded;
  }

  std::string encode(const Picture& picture, PictureFormat format) const override {
    const char* const pnm_coder = picture.channels == 1 ? "PGM" : "PPM";
    const ImageInfoPtr settings = settings_for(format == PictureFormat::Pnm ? pnm_coder : coder_of(format));
    Report report;
    const ImagePtr image =
        report.checked(ConstituteImage(picture.width, picture.height, channel_letters(picture),
                                       sample_type(picture), picture.samples.data(), &report));
    MagickStrlCpy(image->magick, settings->magick, MaxTextExtent);
    settings->depth = image->depth = picture.bits;
    settings->type = std::array{GrayscaleType, GrayscaleMatteType, TrueColorType, TrueColorMatteType}.at(
        picture.channels - 1);
    if (format == PictureFormat::Jpeg) settings->quality = jpeg_quality;
    if (format == PictureFormat::Tiff) settings->compression = ZipCompression;
    AddDefinition(settings.get(), "webp", "lossless", "true", &report);
    AddDefinition(settings.get(), "tiff", "alpha", "unassociated", &report);

    std::size_t size = 0;
    const std::unique_ptr<char, decltype(&MagickFree)> file(
        static_cast<char*>(ImageToBlob(settings.get(), image.get(), &size, &report)), MagickFree);
    check(file ? report : image->exception, file != nullptr);
    return {file.get(), size};
  }
};

const MagickCodec codec;

}  // namespace

extern "C" [[gnu::visibility("default")]] const PictureCodec* const percuda_picture_codec = &codec;

}  // namespace percuda::data
