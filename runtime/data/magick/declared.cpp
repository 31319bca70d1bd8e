#include "runtime/data/magick/declared.hpp"

#include <arpa/inet.h>
#include <sys/mman.h>
#include <tiffio.h>
#include <unistd.h>
#include <zlib.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <stdexcept>

namespace percuda::data {
namespace {

std::string_view take_front(std::string_view& file, std::size_t count) {
  if (file.size() < count) throw std::runtime_error("the file is cut short");
  const std::string_view taken = file.substr(0, count);
  file.remove_prefix(count);
  return taken;
}

std::uint32_t take_big_endian(std::string_view& file) {
  std::uint32_t word = 0;
  std::memcpy(&word, take_front(file, sizeof word).data(), sizeof word);
  return ntohl(word);
}

// After a signature, each chunk is a length, a name, the data, and the checksum of the last two.
Declared inspect_png(std::string_view file) {
  constexpr std::size_t colour_type = 9;
  constexpr char has_colour = 2;
  Declared declared;
  take_front(file, 8);
  for (std::string_view name; name != "IEND";) {
    const std::size_t length = take_big_endian(file);
    const std::string_view chunk = take_front(file, 4 + length);
    if (take_big_endian(file) != crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size())) {
      throw std::runtime_error("a checksum is wrong, so the file is damaged");
    }
    name = chunk.substr(0, 4);
    const std::string_view data = chunk.substr(4);
    if (name == "IHDR" && length > colour_type) declared.is_grey = (data[colour_type] & has_colour) == 0;
    if (name == "eXIf") declared.exif = data;
  }
  return declared;
}

Declared inspect_tiff(std::string_view file) {
  const int copy = ::memfd_create("picture", MFD_CLOEXEC);
  const bool is_copied = ::pwrite(copy, file.data(), file.size(), 0) == std::ssize(file);
  TIFFSetErrorHandler(nullptr);
  TIFFSetWarningHandler(nullptr);
  const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(is_copied ? TIFFFdOpen(copy, "", "r") : nullptr,
                                                         TIFFClose);
  if (!tiff) {
    ::close(copy);
    throw std::runtime_error("its TIFF directory is damaged");
  }
  const auto field = [&](std::uint32_t tag, std::uint16_t value) {
    TIFFGetField(tiff.get(), tag, &value);
    return value;
  };
  const int bits = field(TIFFTAG_BITSPERSAMPLE, 1);
  if (field(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT) != SAMPLEFORMAT_UINT || bits > 16) {
    throw std::runtime_error("its samples are not unsigned integers of up to 16 bits; save them as .npy");
  }
  return {field(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK) <= PHOTOMETRIC_MINISBLACK, bits};
}

}  // namespace

Declared inspect_picture(std::string_view file, PictureFormat format) {
  switch (format) {
    case PictureFormat::Png: return inspect_png(file);
    case PictureFormat::Tiff: return inspect_tiff(file);
    case PictureFormat::Pnm: return {!file.starts_with("P3") && !file.starts_with("P6")};
    case PictureFormat::WebP: return {false};
    default: return {};
  }
}

}  // namespace percuda::data
