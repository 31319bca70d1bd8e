#include "src/percudac/data/image.hpp"

#include "src/percudac/data/value.hpp"
#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

using namespace std::string_view_literals;

TEST(Image, PngKeepsEachShapeExactly) {
  for (const std::string shape : {"3x5", "3x5x2", "3x5x3", "3x5x4"}) {
    const Argument array = read_value("random:" + shape, {Storage::U8}, 0);
    EXPECT_EQ(describe(read_image(encode(array, ".png"), {})), describe(array));
  }
  EXPECT_EQ(describe(read_image(encode(read_value("[[0,255.0]]", {}, 0), ".png"), {Storage::F32})),
            "f [[0,255]]");
}

TEST(Image, JpegComesBackNearlyTheSame) {
  const Argument original = read_value("iota:8x8x3", {Storage::U8}, 0);
  const Argument copy = read_image(encode(original, ".jpg"), {});
  const ArrayView pixels(copy);
  ASSERT_EQ(pixels.shape(), (Shape{8, 8, 3}));
  for (std::size_t index = 0; index < pixels.size(); ++index) {
    EXPECT_NEAR(pixels[index]->as_double(), index, 4);
  }
}

TEST(Image, SixteenBitsAreKept) {
  constexpr std::string_view two_grey_pixels =
      "\x89\x50\x4E\x47\x0D\x0A\x1A\x0A\x00\x00\x00\x0D\x49\x48\x44\x52\x00\x00\x00\x02\x00\x00\x00\x01"
      "\x10\x00\x00\x00\x00\x81\xD9\xFC\x15\x00\x00\x00\x0D\x49\x44\x41\x54\x78\x9C\x63\x60\x64\xFA\xFF"
      "\x1F\x00\x03\x0C\x02\x02\x1B\x01\xAD\xB7\x00\x00\x00\x00\x49\x45\x4E\x44\xAE\x42\x60\x82"sv;
  EXPECT_EQ(describe(read_image(two_grey_pixels, {})), "S [[258,65535]]");
}

TEST(Image, DamagedFilesAreRefused) {
  EXPECT_THAT(error_from([] { read_image("GIF89a", {}); }), HasSubstr("not a PNG or JPEG picture"));
  for (const std::string_view extension : {".png", ".jpg"}) {
    const std::string file = encode(read_value("random:32x32x3", {Storage::U8}, 0), extension);
    EXPECT_THAT(error_from([&] { read_image(file.substr(0, file.size() / 2), {}); }),
                HasSubstr("the picture cannot be decoded"));
  }
}

TEST(Image, SaysWhatItCanSave) {
  struct Case {
    std::string_view value;
    std::string_view extension;
    std::string want;
  };
  const std::vector<Case> cases{
      {"zeros:4", ".png", "shape 4 is not a PNG picture\nhelp: the shapes are HxW (grey), HxWx2"},
      {"zeros:3x4x5", ".png", "shape 3x4x5 is not a PNG picture"},
      {"zeros:3x4x4", ".jpg", "shape 3x4x4 is not a JPEG picture"},
      {"zeros:0x4", ".png", "has no pixels"},
      {"zeros:1x65536", ".jpg", "is too large"},
      {"[[0,256]]", ".png", "whole numbers from 0 to 255, but element [0][1] is 256"},
      {"[[0.5]]", ".png", "element [0][0] is 0.5"},
      {"[[\"NaN\"]]", ".jpg", "element [0][0] is NaN"},
      {"[[null]]", ".png", "element [0][0] is undef"},
  };
  for (const Case& bad : cases) {
    EXPECT_THAT(error_from([&] { encode(read_value(bad.value, {}, 0), bad.extension); }),
                HasSubstr(bad.want));
  }
}

}  // namespace
}  // namespace percuda::cli
