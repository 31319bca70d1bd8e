#include "runtime/data/formats.hpp"

#include <array>

#include "runtime/data/image.hpp"
#include "runtime/data/json.hpp"
#include "runtime/data/npy.hpp"
#include "runtime/data/npz.hpp"
#include "runtime/data/table.hpp"
#include "src/support/text.hpp"

namespace percuda::data {
namespace {

void accept_any_shape(const Shape& /*shape*/) {}

template <void (*Write)(const ArrayView&, Writer&)>
void without_warning(const ArrayView& array, Writer& out, const Warn& /*warn*/) {
  Write(array, out);
}

template <PictureFormat Kind>
constexpr Format picture_file(std::string_view extension) {
  return {extension, read_image, [](const Shape& shape) { check_image_shape(Kind, shape); },
          [](const ArrayView& array, Writer& out, const Warn& warn) { write_image(Kind, array, out, warn); }};
}

constexpr auto formats = std::to_array<Format>({
    {".npy", read_npy, accept_any_shape, without_warning<write_npy>},
    {".npz", read_npz, nullptr, nullptr, nullptr, true},
    {".csv", read_csv, check_table_shape, without_warning<write_csv>, nullptr, true, true},
    {".tsv", read_tsv, check_table_shape, without_warning<write_tsv>, nullptr, true, true},
    {".txt", read_csv, check_table_shape, without_warning<write_tsv>, nullptr, true, true},
    {".json", read_json, accept_any_shape, without_warning<save_json>, save_json, false, true},
    picture_file<PictureFormat::Png>(".png"),
    picture_file<PictureFormat::Jpeg>(".jpg"),
    picture_file<PictureFormat::Jpeg>(".jpeg"),
    picture_file<PictureFormat::Tiff>(".tif"),
    picture_file<PictureFormat::Tiff>(".tiff"),
    picture_file<PictureFormat::WebP>(".webp"),
    picture_file<PictureFormat::Bmp>(".bmp"),
    picture_file<PictureFormat::Pnm>(".pnm"),
    picture_file<PictureFormat::Pnm>(".pgm"),
    picture_file<PictureFormat::Pnm>(".ppm"),
    {".pbm", read_image},
});

std::string extensions_text(bool only_writable) {
  std::vector<std::string> extensions;
  for (const Format& format : formats) {
    if (format.write || !only_writable) extensions.emplace_back(format.extension);
  }
  return joined(extensions, ", ");
}

}  // namespace

const Format* format_of(std::string_view path) {
  const std::string name = lower_case(path);
  for (const Format& format : formats) {
    if (name.ends_with(format.extension)) return &format;
  }
  return nullptr;
}

std::string known_extensions() { return extensions_text(false); }
std::string writable_extensions() { return extensions_text(true); }

}  // namespace percuda::data
