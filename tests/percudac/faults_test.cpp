// What the machine may do to a run: fill the disk, kill it, or run others beside it.

#include <csignal>
#include <filesystem>

#include "runtime/jit/jit.hpp"
#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

namespace fs = std::filesystem;

class Faults : public InFolder {
 protected:
  Faults() { put_kernel(scale_kernel); }
};

TEST_F(Faults, AFullDiskCostsNoOlderFile) {
  put("a.csv", "old");
  fs::create_symlink("/dev/full", path("b.npy"));
  EXPECT_THAT(error_of("percudac run k.pl [1] [] 2 --engine interp --save in=a.csv --save out=b.npy", 1),
              HasSubstr("cannot write b.npy: No space left on device"));
  EXPECT_EQ(contents("a.csv"), "old");
}

// The pipe takes less than the second file, so the kill comes between the first file's writing and its
// commit.
TEST_F(Faults, AKillDuringASaveCostsNoOlderFileAndLeavesNoOther) {
  put("a.csv", "old");
  const Finished killed = shell(R"(mkfifo b.npy
      "$PERCUDAC" run k.pl iota:100000 [] 2 --engine interp --save in=a.csv --save out=b.npy &
      { head -c 6; kill -9 $!; wait $!; } <b.npy)");
  EXPECT_EQ(killed.status, 128 + SIGKILL);
  EXPECT_EQ(killed.out, "\x93NUMPY");
  EXPECT_EQ(contents("a.csv"), "old");
  EXPECT_THAT(files(), ElementsAre("a.csv", "b.npy", "k.pl"));
}

class CacheFaults : public Faults {
 protected:
  void SetUp() override {
    if (const auto obstacle = jit::why_unavailable()) GTEST_SKIP() << obstacle->message;
  }

  std::vector<fs::path> entries() const { return {fs::directory_iterator(path("../cache")), {}}; }

  const std::string run = "percudac run k.pl [1,2] [] 3 --engine cpu";
  const std::string result = "{\"out\":[3,6]}\n";
};

TEST_F(CacheFaults, EightProcessesShareOneEntryWhichIsMadeAgainIfCutShort) {
  std::string eight_results;
  for (int process = 0; process < 8; ++process) eight_results += result;
  EXPECT_EQ(output_of("for n in 1 2 3 4 5 6 7 8; do " + run + " >../$n & done; wait; cat ../[1-8]"),
            eight_results);
  ASSERT_EQ(entries().size(), 1U);

  const std::uintmax_t size = fs::file_size(entries().front());
  fs::resize_file(entries().front(), size / 2);
  EXPECT_EQ(output_of(run), result);
  EXPECT_EQ(fs::file_size(entries().front()), size);
}

TEST_F(CacheFaults, AnEntryThatDoesNotFitIsLeftOut) {
  fs::create_directory(path("../cache"));
  EXPECT_EQ(output_of("ulimit -f 1; " + run), result);
  EXPECT_THAT(entries(), IsEmpty());
}

}  // namespace
}  // namespace percuda::cli
