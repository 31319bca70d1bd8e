#include "runtime/data/files.hpp"
#include "src/percudac/data.hpp"

#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

using Files = InFolder;

TEST_F(Files, TheOldFileStaysUntilTheCommit) {
  put("a", "old");
  const std::string large(200000, 'n');
  OutputFile file(path("a"));
  file.writer().write("<");
  file.writer().write(large);
  file.finish();
  EXPECT_EQ(contents("a"), "old");
  file.commit();
  EXPECT_EQ(contents("a"), "<" + large);
  EXPECT_THAT(files(), ElementsAre("a"));
}

TEST_F(Files, NothingIsLeftWithoutACommit) {
  OutputFile::check(path("a"));
  OutputFile(path("b")).writer().write(std::string(200000, 'n'));
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(Files, ReplacingKeepsLinksAndPermissions) {
  using std::filesystem::perms;
  put("a", "old");
  std::filesystem::permissions(path("a"), perms::owner_read | perms::owner_write);
  std::filesystem::create_symlink("a", path("link"));
  OutputFile file(path("link"));
  file.writer().write("new");
  file.commit();
  EXPECT_EQ(contents("a"), "new");
  EXPECT_TRUE(std::filesystem::is_symlink(path("link")));
  EXPECT_EQ(std::filesystem::status(path("a")).permissions(), perms::owner_read | perms::owner_write);
}

TEST_F(Files, ErrorsNameTheFileAndTheCause) {
  std::filesystem::create_directory(path("folder"));
  EXPECT_THAT(error_from([&] { OutputFile::check(path("none/a")); }),
              HasSubstr("none/a: No such file or directory"));
  EXPECT_THAT(error_from([&] { OutputFile::check(path("folder")); }), HasSubstr("folder: Is a directory"));
  EXPECT_THAT(error_from([&] { read_file(path("folder")); }), HasSubstr("folder: Is a directory"));
}

}  // namespace
}  // namespace percuda::cli
