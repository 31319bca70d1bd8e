#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "src/support/restore.hpp"

namespace percuda::cache {

// A digest of everything that decides an entry's contents: its kind, the code, the options, the toolchain and
// the hardware.
struct Key {
  explicit Key(std::initializer_list<std::string_view> parts);

  std::array<std::uint64_t, 2> digest{};
};

// Compiled code on disk, a file for each entry. Processes and threads may share a folder. Any trouble with
// the folder or an entry is a miss, and never an error.
class Cache {
 public:
  static constexpr std::uintmax_t default_limit = std::uintmax_t{256} << 20;

  // An empty `folder` holds nothing.
  explicit Cache(std::string folder, std::uintmax_t limit_bytes = default_limit)
      : folder_(std::move(folder)), limit_bytes_(limit_bytes) {}
  // The folder of `use_folder`, else PERCUDA_CACHE, else $XDG_CACHE_HOME/percuda, else ~/.cache/percuda.
  static Cache of_user();

  const std::string& folder() const { return folder_; }

  std::optional<std::string> find(const Key& key) const;
  // Soon after the limit is passed, the entries that were used least recently go. No other file in the folder
  // is touched.
  void insert(const Key& key, std::string_view contents) const;

 private:
  std::string path_of(const Key& key) const;
  void evict() const;

  std::string folder_;
  std::uintmax_t limit_bytes_;
};

// Has Cache::of_user give that folder on this thread, for as long as the result lives. Null is no choice.
Restore<const std::string*> use_folder(const std::string* folder);

}  // namespace percuda::cache
