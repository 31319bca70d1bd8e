#include "runtime/data/npz.hpp"

#include <fmt/core.h>
#include <minizip/unzip.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <vector>

#include "runtime/data/npy.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/suggest.hpp"
#include "src/support/text.hpp"

namespace percuda::data {
namespace {

constexpr std::string_view member_suffix = ".npy";

class ZipArchive {
 public:
  explicit ZipArchive(std::string_view contents) : contents_(contents) {
    zlib_filefunc64_def functions{};
    fill_fopen64_filefunc(&functions);
    functions.zopen64_file = [](void* /*context*/, const void* file, int /*mode*/) -> void* {
      const auto* bytes = static_cast<const std::string_view*>(file);
      return ::fmemopen(const_cast<char*>(bytes->data()), bytes->size(), "r");
    };
    zip_.reset(unzOpen2_64(&contents_, &functions));
    if (!zip_) fail(Code::Data, "this is not a whole .npz file", "write it with numpy.savez");
  }

  std::vector<std::string> names() const {
    std::vector<std::string> names;
    for (int status = unzGoToFirstFile(zip_.get()); status == UNZ_OK; status = unzGoToNextFile(zip_.get())) {
      std::array<char, FILENAME_MAX> name{};
      unzGetCurrentFileInfo64(zip_.get(), nullptr, name.data(), name.size() - 1, nullptr, 0, nullptr, 0);
      names.emplace_back(name.data());
    }
    return names;
  }

  std::string extract(const std::string& name) const {
    constexpr int with_letter_case = 1;
    bool is_sound = unzLocateFile(zip_.get(), name.c_str(), with_letter_case) == UNZ_OK &&
                    unzOpenCurrentFile(zip_.get()) == UNZ_OK;
    std::string bytes;
    std::array<char, 1 << 16> buffer{};
    for (int count = 1; is_sound && count > 0;) {
      count = unzReadCurrentFile(zip_.get(), buffer.data(), buffer.size());
      is_sound = count >= 0;
      if (is_sound) bytes.append(buffer.data(), count);
    }
    // Closing tests the checksum.
    if (!is_sound || unzCloseCurrentFile(zip_.get()) != UNZ_OK) {
      fail(Code::Data, fmt::format("its member {} is damaged", excerpt(name)));
    }
    return bytes;
  }

 private:
  std::string_view contents_;
  std::unique_ptr<void, decltype(&unzClose)> zip_{nullptr, unzClose};
};

std::string chosen_member(const std::vector<std::string>& files, std::string_view wanted) {
  std::vector<std::string> arrays;
  for (const std::string& file : files) {
    if (file.ends_with(member_suffix)) arrays.push_back(file.substr(0, file.size() - member_suffix.size()));
  }
  if (arrays.empty()) fail(Code::Data, "it holds no array");
  if (wanted.empty() && arrays.size() == 1) return arrays.front();
  if (wanted.empty()) {
    fail(Code::Data, fmt::format("it holds {} arrays: {}", arrays.size(), joined(arrays, ", ")),
         fmt::format("name one after the file, as in FILE:{}", arrays.front()));
  }
  if (std::ranges::count(arrays, wanted) > 0) return std::string(wanted);
  fail(Code::Data, fmt::format("it has no array {}", excerpt(wanted)),
       suggest(wanted, arrays, "its arrays are"));
}

}  // namespace

Argument read_npz(std::string_view contents, const Expected& expected) {
  const ZipArchive archive(contents);
  return read_npy(archive.extract(chosen_member(archive.names(), expected.part).append(member_suffix)),
                  expected);
}

}  // namespace percuda::data
