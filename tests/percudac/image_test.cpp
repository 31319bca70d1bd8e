#include "runtime/data/image.hpp"
#include "src/percudac/data.hpp"

#include <cstdlib>
#include <tuple>

#include "runtime/data/value.hpp"
#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

using namespace std::string_view_literals;

// The tests may have been copied to a machine with a GPU, and without the library.
class Image : public InFolder {
 protected:
  void SetUp() override {
    const std::optional<Diagnostic> obstacle = why_no_pictures();
    if (obstacle && std::getenv("PERCUDA_TEST_NEEDS_GPU")) GTEST_SKIP() << obstacle->message;
  }
};

TEST_F(Image, LosslessFormatsKeepEachShapeExactly) {
  const std::vector<std::tuple<std::string_view, std::vector<std::string>, std::vector<Storage>>> formats{
      {".png", {"3x5", "3x5x2", "3x5x3", "3x5x4"}, {Storage::U8, Storage::U16}},
      {".tif", {"3x5", "3x5x2", "3x5x3", "3x5x4"}, {Storage::U8, Storage::U16}},
      {".pnm", {"3x5", "3x5x3"}, {Storage::U8, Storage::U16}},
      {".webp", {"3x5x3"}, {Storage::U8}},
      {".bmp", {"3x5x3"}, {Storage::U8}}};
  for (const auto& [extension, shapes, types] : formats) {
    for (const std::string& shape : shapes) {
      for (const Storage type : types) {
        for (const std::string kind : {"random:", "zeros:"}) {
          const Argument array = read_value(kind + shape, {type}, 0);
          EXPECT_EQ(describe(read_image(encode(array, extension), {})), describe(array)) << extension;
        }
      }
    }
  }
  EXPECT_EQ(describe(read_image(encode(read_value("[[0,255.0]]", {}, 0), ".png"), {Storage::F32})),
            "f [[0,255]]");
}

TEST_F(Image, JpegComesBackNearlyTheSame) {
  const Argument original = read_value("iota:8x8x3", {Storage::U8}, 0);
  const Argument copy = read_image(encode(original, ".jpg"), {});
  const ArrayView pixels(copy);
  ASSERT_EQ(pixels.shape(), (Shape{8, 8, 3}));
  for (std::size_t index = 0; index < pixels.size(); ++index) {
    EXPECT_NEAR(pixels[index]->as_double(), index, 4);
  }
}

TEST_F(Image, SixteenBitsAreKept) {
  constexpr std::string_view two_grey_pixels =
      "\x89\x50\x4E\x47\x0D\x0A\x1A\x0A\x00\x00\x00\x0D\x49\x48\x44\x52\x00\x00\x00\x02\x00\x00\x00\x01"
      "\x10\x00\x00\x00\x00\x81\xD9\xFC\x15\x00\x00\x00\x0D\x49\x44\x41\x54\x78\x9C\x63\x60\x64\xFA\xFF"
      "\x1F\x00\x03\x0C\x02\x02\x1B\x01\xAD\xB7\x00\x00\x00\x00\x49\x45\x4E\x44\xAE\x42\x60\x82"sv;
  EXPECT_EQ(describe(read_image(two_grey_pixels, {})), "S [[258,65535]]");
}

TEST_F(Image, DamagedFilesAreRefused) {
  EXPECT_THAT(error_from([] { read_image("GIF89a", {}); }),
              HasSubstr("not a PNG, JPEG, TIFF, WebP, BMP or PNM picture"));
  for (const std::string_view extension : {".png", ".jpg", ".tif", ".webp", ".bmp", ".ppm"}) {
    const std::string file = encode(read_value("random:32x32x3", {Storage::U8}, 0), extension);
    EXPECT_THAT(error_from([&] { read_image(file.substr(0, file.size() / 2), {}); }),
                HasSubstr("the picture cannot be decoded"));
  }
}

TEST_F(Image, AnyFlippedBitOfAPngShows) {
  const std::string file = encode(read_value("random:3x5x3", {Storage::U8}, 0), ".png");
  for (std::size_t at = 0; at < file.size(); ++at) {
    std::string damaged = file;
    damaged[at] ^= 4;
    EXPECT_THAT(error_from([&] { read_image(damaged, {}); }), HasSubstr("picture")) << at;
  }
}

TEST_F(Image, IsTurnedAsItsExifDataSay) {
  constexpr std::string_view quarter_turn =
      "\xFF\xE1\0\x22"
      "Exif\0\0MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"sv;
  const Argument turned =
      read_image(encode(read_value("[[0,0,200]]", {}, 0), ".jpg").insert(2, quarter_turn), {});
  ASSERT_EQ(ArrayView(turned).shape(), (Shape{3, 1}));
  EXPECT_NEAR(ArrayView(turned)[2]->as_double(), 200, 8);
}

TEST_F(Image, LargeValuesAreSavedInSixteenBitsWithAWarning) {
  put_kernel("sub same :Kernel ($v) { return $v }");
  EXPECT_EQ(shell("percudac run k.pl [[0,256]] --engine interp --save return=a.png").err,
            "warning: a.png: it holds 256, so the picture has 16 bits, and white is 65535\n");
  EXPECT_EQ(describe(read_image(contents("a.png"), {})), "S [[0,256]]");
}

TEST_F(Image, OnlyPicturesNeedTheLibrary) {
  put_kernel("sub same :Kernel ($v) { return $v }");
  put("a.pgm", "P2 1 1 255 7\n");
  put("a.csv", "7\n");
  ASSERT_EQ(shell("cp $PERCUDAC alone").status, 0);
  EXPECT_EQ(output_of("./alone run k.pl a.csv --engine interp"), "{\"return\":[[7]]}\n");
  EXPECT_THAT(error_of("./alone run k.pl a.pgm --engine interp", 1),
              HasSubstr("a.pgm: this PerCUDA was built without GraphicsMagick"));
}

TEST_F(Image, SaysWhatItCanSave) {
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
      {"[[0,256]]", ".jpg", "whole numbers from 0 to 255, but element [0][1] is 256"},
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
