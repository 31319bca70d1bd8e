#pragma once

// Where a kernel's own strings lie in the pool of a call. See prelude/text.hpp.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "src/core/core.hpp"

namespace percuda::core {

inline constexpr std::string_view ref_names = "ARRAYHASHCODE";

// What a `tr` does to each byte, as a string: first the replacements, and then the actions.
class Translation {
 public:
  enum class Action : char { Replace = 'r', Squeeze = 's', Delete = 'd' };

  // Each of the `members` becomes the byte at its place in `replacements`, or is deleted if there is none.
  static std::string table_for(std::string_view members, std::string_view replacements, bool squeezes);

  explicit Translation(std::string_view table) : table_(table) {}
  char replacement_of(char byte) const { return table_[static_cast<unsigned char>(byte)]; }
  Action action_on(char byte) const {
    return static_cast<Action>(table_[bytes + static_cast<unsigned char>(byte)]);
  }

 private:
  static constexpr std::size_t bytes = 256;

  std::string_view table_;
};

// What the pool starts with in every call.
std::string constant_pool(const Kernel& kernel);
std::uint64_t text_of_literal(const Kernel& kernel, std::string_view bytes);
// Where hashes keep the key's value, if the key is a constant.
std::optional<std::size_t> place_of_key(const Kernel& kernel, const Expr& key);

// Whether the text, or a part of it, may look like a number that is no integer.
bool may_hold_fraction(std::string_view text);

// How much of a string's spelling the kernel can see.
enum class TextUse {
  None,     // A string that looks like a number is as good as that number.
  Truth,    // Unless it is a zero that is true, as "0.0" is.
  Copies,   // It may hand the string back, so only one that is spelt as perl spells the number is.
  Bytes,    // Only one that is spelt as perl spells an integer is.
  Cutting,  // It takes parts of strings, or must tell any string from a number.
};
inline bool reads_bytes(TextUse use) { return use == TextUse::Bytes || use == TextUse::Cutting; }
TextUse text_use_of(const Kernel& kernel);

}  // namespace percuda::core
