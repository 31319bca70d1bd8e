#include "runtime/cache/cache.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

#include "tests/common/environment.hpp"

namespace percuda::cache {
namespace {

namespace fs = std::filesystem;
using tests::ScopedVariable;

class DiskCache : public testing::Test {
 protected:
  std::vector<fs::path> files() const { return {fs::directory_iterator(folder), {}}; }

  void age_all_files() const {
    for (const fs::path& file : files()) {
      fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
    }
  }

  tests::ScratchFolder scratch;
  std::string folder = scratch.path() + "/not/yet/there";
  Cache cache{folder};
  Key key{"cuda", "text"};
};

TEST_F(DiskCache, FindsWhatWasInsertedUnderThatKeyOnly) {
  const std::string contents("binary\0data", 11);
  EXPECT_EQ(cache.find(key), std::nullopt);
  cache.insert(key, contents);
  EXPECT_EQ(Cache(folder).find(key), contents);
  EXPECT_EQ(cache.find(Key{"cudat", "ext"}), std::nullopt);
}

TEST_F(DiskCache, IsPrivateAndDistrustsWhatOthersCouldWrite) {
  cache.insert(key, "code");
  ASSERT_EQ(files().size(), 1U);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(files()[0]).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  fs::permissions(files()[0], fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(cache.find(key), std::nullopt);
}

TEST_F(DiskCache, MissesWhenAnyByteIsChangedOrLost) {
  cache.insert(key, "code");
  const fs::path file = files().at(0);
  const std::uintmax_t size = fs::file_size(file);
  for (std::uintmax_t offset = 0; offset < size; ++offset) {
    std::fstream entry(file, std::ios::in | std::ios::out | std::ios::binary);
    const int byte = entry.seekg(offset).get();
    entry.seekp(offset).put(static_cast<char>(byte ^ 1)).flush();
    EXPECT_EQ(cache.find(key), std::nullopt) << "changed at " << offset;
    cache.insert(key, "code");
    fs::resize_file(file, offset);
    EXPECT_EQ(cache.find(key), std::nullopt) << "cut at " << offset;
    cache.insert(key, "code");
  }
  EXPECT_EQ(cache.find(key), "code");
}

TEST_F(DiskCache, MissesInAFolderThatCannotBeMade) {
  std::ofstream(scratch.path() + "/not") << "a file";
  cache.insert(key, "code");
  EXPECT_EQ(cache.find(key), std::nullopt);
}

TEST_F(DiskCache, ALimitOnFileSizeDoesNotEndTheProcess) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  constexpr rlim_t header_only = 40;
  const rlimit tight{header_only, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tight);
  const Cache fresh(scratch.path());
  fresh.insert(key, "code");
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_TRUE(fs::is_empty(scratch.path()));
}

TEST_F(DiskCache, EvictsTheLeastRecentlyUsedAndNothingOfTheUsers) {
  const Cache small(folder, 2500);
  const std::string contents(1000, 'x');
  small.insert(Key{"used again"}, contents);
  std::ofstream(folder + "/notes.txt") << contents << contents << contents;
  age_all_files();
  small.insert(Key{"unused"}, contents);
  age_all_files();
  ASSERT_TRUE(small.find(Key{"used again"}));

  small.insert(Key{"new"}, contents);
  EXPECT_TRUE(small.find(Key{"used again"}));
  EXPECT_TRUE(small.find(Key{"new"}));
  EXPECT_FALSE(small.find(Key{"unused"}));
  EXPECT_TRUE(fs::exists(folder + "/notes.txt"));
}

TEST_F(DiskCache, AReaderNeverSeesHalfAWrite) {
  const std::string contents(100'000, 'x');
  cache.insert(key, contents);
  const auto rewrite_and_read = [&] {
    for (int round = 0; round < 50; ++round) {
      cache.insert(key, contents);
      ASSERT_TRUE(cache.find(key) == contents);
    }
  };
  {
    const std::jthread other(rewrite_and_read);
    rewrite_and_read();
  }
  EXPECT_EQ(files().size(), 1U);
}

TEST(UserCache, FollowsTheEnvironment) {
  const ScopedVariable no_choice("PERCUDA_CACHE", std::nullopt);
  const ScopedVariable relative_base("XDG_CACHE_HOME", "relative");
  const ScopedVariable no_home("HOME", std::nullopt);
  EXPECT_EQ(Cache::of_user().folder(), "");
  const ScopedVariable home("HOME", "/home/user");
  EXPECT_EQ(Cache::of_user().folder(), "/home/user/.cache/percuda");
  const ScopedVariable base("XDG_CACHE_HOME", "/base");
  EXPECT_EQ(Cache::of_user().folder(), "/base/percuda");
  const ScopedVariable choice("PERCUDA_CACHE", "/chosen");
  EXPECT_EQ(Cache::of_user().folder(), "/chosen");
}

}  // namespace
}  // namespace percuda::cache
