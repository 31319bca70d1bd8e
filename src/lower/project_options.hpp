#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace percuda {

// A value for an outer variable or a constant, in place of its initialiser.
struct OuterValue {
  std::string name;  // The sigil and the package may be left off.
  std::string perl;  // A literal. That of an array or a hash is a reference.
};

// What a program that embeds PerCUDA adds to its user's text.
struct HostText {
  std::optional<std::string>
      parameters;  // If set, the text is the body of a sub `formula` with this signature.
  std::optional<std::string> attribute;  // The inside of `:Kernel(...)`, for a sub that has none.
  std::string library;                   // Read before the text, into the same package.
  std::string library_file;
};

// What a kernel's file is compiled with, besides its own text.
struct ProjectOptions {
  // Gives nothing if there is no such file. Without this function, no module is read.
  std::function<std::optional<std::string>(const std::string& path)> read_file;
  std::vector<std::string> folders;  // Of modules.
  std::vector<OuterValue> values;
  std::optional<HostText> host_text;
};

}  // namespace percuda
