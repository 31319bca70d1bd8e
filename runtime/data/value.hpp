#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/data/formats.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::data {

// The VALUE of an argument: a number, JSON, `zeros:`, `iota:` or `random:` with a shape, or a file.
// `seed` picks the numbers of `random:`.
Argument read_value(std::string_view text, const Expected& expected, std::uint64_t seed);

struct FileReference {
  const Format* format;
  std::string_view path;
  std::string_view part;
};

// FILE, or FILE:PART. Both may have colons of their own.
std::optional<FileReference> file_named_by(std::string_view text);
Argument read_data_file(const FileReference& file, const Expected& expected);

// Does the work, and puts "SUBJECT: " before the message of its error.
template <class Work>
auto concerning(std::string_view subject, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    Diagnostic diagnostic = error.diagnostic();
    diagnostic.message.insert(0, std::string(subject) + ": ");
    throw Error(std::move(diagnostic));
  }
}

}  // namespace percuda::data
