#include "src/percudac/data/formats.hpp"

#include <array>

#include "src/percudac/data/image.hpp"
#include "src/percudac/data/json.hpp"
#include "src/percudac/data/npy.hpp"
#include "src/percudac/data/table.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

void accept_any_shape(const Shape& /*shape*/) {}

template <class Value>
void write_json_file(const Value& value, Writer& out) {
  write_json(value, out);
  out.write("\n");
}

constexpr std::array<Format, 8> formats{{
    {".npy", read_npy, accept_any_shape, write_npy},
    {".csv", read_csv, check_table_shape, write_csv},
    {".tsv", read_tsv, check_table_shape, write_tsv},
    {".txt", read_csv, check_table_shape, write_tsv},
    {".json", read_json, accept_any_shape, write_json_file<ArrayView>, write_json_file<Argument>},
    {".png", read_image, check_png_shape, write_png},
    {".jpg", read_image, check_jpeg_shape, write_jpeg},
    {".jpeg", read_image, check_jpeg_shape, write_jpeg},
}};

}  // namespace

const Format* format_of(std::string_view path) {
  const std::string name = lower_case(path);
  for (const Format& format : formats) {
    if (name.ends_with(format.extension)) return &format;
  }
  return nullptr;
}

std::string known_extensions() {
  std::vector<std::string> extensions;
  extensions.reserve(formats.size());
  for (const Format& format : formats) extensions.emplace_back(format.extension);
  return joined(extensions, ", ");
}

}  // namespace percuda::cli
