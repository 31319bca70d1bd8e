#pragma once

#include <string>
#include <string_view>

namespace percuda::data {

// The text of a file, without its byte-order mark. UTF-16, as Excel and PowerShell write it, becomes UTF-8.
class TextFile {
 public:
  // The contents must outlive the object.
  explicit TextFile(std::string_view contents);
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;

  std::string_view text() const { return text_; }

 private:
  std::string converted_;
  std::string_view text_;
};

}  // namespace percuda::data
