#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "runtime/array/array.hpp"
#include "runtime/runner/argument.hpp"
#include "src/core/literals.hpp"
#include "src/prelude/boxed.hpp"

namespace percuda::runtime {

// The strings and the hash keys of one call, laid out as prelude/text.hpp says. It costs nothing until it is
// used.
class TextPool {
 public:
  TextPool(const core::Kernel& kernel, core::TextUse use) : kernel_(kernel), use_(use) {}

  // The number that may stand for the string, since the kernel could not tell them apart.
  std::optional<Number> as_number(const Text& given) const;
  // For a call in which strings go back to the caller, though the kernel only computes with them.
  void keep_spellings() { use_ = std::max(use_, core::TextUse::Copies); }
  std::uint64_t add(std::string_view text);
  std::uint64_t add(const Text& text);
  // A string that has this value as a number, whatever its digits.
  std::uint64_t add_fraction(std::string_view text, double value);
  bool has_known_fractions() const { return has_known_fractions_; }
  // Where hashes keep the key's value. A key that is new gets the next place.
  std::size_t place_of_key(const std::string& key);
  std::size_t constant_key_count() const { return kernel_.keys.size(); }
  std::size_t key_count() const { return kernel_.keys.size() + later_keys_.size(); }
  // For a kernel that makes a hash of any keys, once the pool is finished. They are strings or whole numbers.
  pc::i64 add_key(pc::Boxed key);
  pc::i64 find_key(pc::Boxed key);
  pc::Boxed boxed_key_at(std::size_t place) const;
  std::string spelling_of(pc::Boxed key);

  bool is_used() const { return !bytes_.empty() || core::reads_bytes(use_) || !kernel_.literals.empty(); }
  std::string_view bytes();
  std::string_view text(std::uint64_t word);
  // The pool with its table of keys. Nothing may be added afterwards.
  ArrayPtr finish();

 private:
  void know_own_keys();
  std::uint64_t append(std::string_view text);

  const core::Kernel& kernel_;
  core::TextUse use_;
  std::string bytes_;
  bool has_known_fractions_ = false;
  std::unordered_map<std::string, std::size_t> places_;
  std::vector<pc::Boxed> later_keys_;  // Those after the kernel's own.
};

}  // namespace percuda::runtime
