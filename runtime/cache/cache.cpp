#include "runtime/cache/cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace percuda::cache {
namespace {

namespace fs = std::filesystem;

constinit thread_local const std::string* folder_of_thread = nullptr;

// Entries, and the unfinished ones that a killed process leaves.
constexpr const char* own_files = "????????????????????????????????.percuda*";

// An entry is this header and then its contents. A new layout takes a new version; the old entries then miss.
struct EntryHeader {
  std::array<char, 7> magic{'P', 'e', 'r', 'C', 'U', 'D', 'A'};
  std::uint8_t version = 1;
  std::array<std::uint64_t, 2> key{};
  std::uint64_t size = 0;
  std::uint64_t checksum = 0;

  bool operator==(const EntryHeader&) const = default;
};

EntryHeader header_for(const Key& key, std::string_view contents) {
  return {
      .key = key.digest, .size = contents.size(), .checksum = XXH3_64bits(contents.data(), contents.size())};
}

class OpenFile {
 public:
  explicit OpenFile(int descriptor) : descriptor_(descriptor) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() {
    if (is_open()) close(descriptor_);
  }

  bool is_open() const { return descriptor_ >= 0; }
  bool read(void* target, std::size_t bytes) const {
    return std::cmp_equal(::read(descriptor_, target, bytes), bytes);
  }
  bool write(const void* source, std::size_t bytes) const {
    return std::cmp_equal(::write(descriptor_, source, bytes), bytes);
  }
  void mark_as_used() const { futimens(descriptor_, nullptr); }

  // An entry is code that we will run, so it counts only if nobody else could have written it.
  std::optional<std::size_t> size_if_private() const {
    struct stat status {};
    if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) return std::nullopt;
    return status.st_size;
  }

 private:
  int descriptor_;
};

void make_private_folders(const fs::path& folder) {
  fs::path reached;
  for (const fs::path& part : folder) mkdir((reached /= part).c_str(), S_IRWXU);
}

// A write past `ulimit -f` raises a signal, which would end the program that we are part of.
std::uintmax_t largest_file() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

std::string_view setting(const char* variable) {
  const char* value = std::getenv(variable);
  return value ? value : "";
}

}  // namespace

Key::Key(std::initializer_list<std::string_view> parts) {
  // With the lengths, no two lists of parts make the same bytes.
  XXH3_state_t state;
  XXH3_INITSTATE(&state);
  XXH3_128bits_reset(&state);
  for (const std::string_view part : parts) {
    const std::uint64_t length = part.size();
    XXH3_128bits_update(&state, &length, sizeof length);
    XXH3_128bits_update(&state, part.data(), part.size());
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  digest = {hash.high64, hash.low64};
}

Restore<const std::string*> use_folder(const std::string* folder) { return {folder_of_thread, folder}; }

Cache Cache::of_user() {
  if (folder_of_thread) return Cache(*folder_of_thread);
  if (const auto chosen = setting("PERCUDA_CACHE"); !chosen.empty()) return Cache(std::string(chosen));
  if (const auto base = setting("XDG_CACHE_HOME"); base.starts_with('/')) {
    return Cache(fmt::format("{}/percuda", base));
  }
  if (const auto home = setting("HOME"); !home.empty()) return Cache(fmt::format("{}/.cache/percuda", home));
  return Cache("");
}

std::optional<std::string> Cache::find(const Key& key) const {
  if (folder_.empty()) return std::nullopt;
  const OpenFile file(open(path_of(key).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  const std::optional<std::size_t> size = file.size_if_private();
  if (!size || *size < sizeof(EntryHeader) || *size > limit_bytes_) return std::nullopt;

  EntryHeader header;
  std::string contents(*size - sizeof header, '\0');
  if (!file.read(&header, sizeof header) || !file.read(contents.data(), contents.size())) return std::nullopt;
  if (header != header_for(key, contents)) return std::nullopt;
  file.mark_as_used();
  return contents;
}

void Cache::insert(const Key& key, std::string_view contents) const {
  if (folder_.empty() || sizeof(EntryHeader) + contents.size() > std::min(limit_bytes_, largest_file()))
    return;
  make_private_folders(folder_);
  const std::string path = path_of(key);
  std::string unfinished = path + ".XXXXXX";
  const OpenFile file(mkostemp(unfinished.data(), O_CLOEXEC));
  if (!file.is_open()) return;

  // There is no fsync: the checksum finds what a crash of the machine has torn.
  const EntryHeader header = header_for(key, contents);
  const bool written = file.write(&header, sizeof header) && file.write(contents.data(), contents.size());
  if (!written || rename(unfinished.c_str(), path.c_str()) != 0) unlink(unfinished.c_str());
  // Listing a full folder takes longer than a small compile. With the key as a random number, it is listed
  // about this many times while the cache's worth is written.
  constexpr std::uintmax_t listings = 256;
  if (key.digest[0] % limit_bytes_ < listings * (sizeof header + contents.size())) evict();
}

std::string Cache::path_of(const Key& key) const {
  return fmt::format("{}/{:016x}{:016x}.percuda", folder_, key.digest[0], key.digest[1]);
}

void Cache::evict() const {
  struct Entry {
    std::pair<time_t, long> last_used;
    std::uintmax_t bytes;
    std::string path;
  };
  std::vector<Entry> entries;
  std::uintmax_t total = 0;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error); !error && file != fs::end(file); file.increment(error)) {
    struct stat status {};
    if (fnmatch(own_files, file->path().filename().c_str(), 0) != 0) continue;
    if (lstat(file->path().c_str(), &status) != 0) continue;
    entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                       static_cast<std::uintmax_t>(status.st_size),
                       file->path()});
    total += entries.back().bytes;
  }
  if (total <= limit_bytes_) return;

  std::ranges::sort(entries, {}, &Entry::last_used);
  for (const Entry& entry : entries) {
    if (total <= limit_bytes_) break;
    unlink(entry.path.c_str());
    total -= entry.bytes;
  }
}

}  // namespace percuda::cache
