#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <memory>
#include <unordered_map>
#include <vector>

#include "runtime/array/array.hpp"
#include "runtime/heap/key_table.hpp"
#include "runtime/heap/text_arena.hpp"
#include "runtime/runner/argument.hpp"
#include "src/core/literals.hpp"
#include "src/core/records.hpp"
#include "src/prelude/boxed.hpp"

namespace percuda::runtime {

// The strings and the hash keys of one call, laid out as prelude/text.hpp says. It costs nothing until it is
// used.
class TextPool {
 public:
  TextPool(const core::Kernel& kernel, core::TextUse use)
      : kernel_(kernel),
        use_(use),
        class_place_(core::place_of_key(kernel, {{}, core::Literal{std::string(core::class_key)}})) {}

  // The number that may stand for the string, since the kernel could not tell them apart.
  std::optional<Number> as_number(const Text& given) const;
  // For a call in which strings go back to the caller, though the kernel only computes with them.
  void keep_spellings() { use_ = std::max(use_, core::TextUse::Copies); }
  std::uint64_t add(std::string_view text);
  std::uint64_t add(const Text& text);
  // Gives their place. No string among them looks like a number.
  std::size_t add_bytes(std::string_view added);
  // A string of at most one byte is in every pool.
  static std::uint64_t word_of_short(std::string_view text);
  // A string that has this value as a number, whatever its digits.
  std::uint64_t add_fraction(std::string_view text, double value);
  bool has_known_fractions() const { return has_known_fractions_; }
  // The kernel's constant keys, and in a grid kernel those of all its hashes.
  const KeyTable& keys() {
    if (keys_.count() < std::ssize(kernel_.keys)) add_constant_keys();
    return keys_;
  }
  std::size_t constant_key_count() const { return kernel_.keys.size(); }
  std::size_t key_count() { return keys().count(); }
  std::optional<std::size_t> place_of_constant(const std::string& key);
  // A kernel that has none cannot tell an object from a hash, and is not given the classes.
  std::optional<std::size_t> class_place() const { return class_place_; }
  bool is_left_out(const std::string& key) const { return !class_place_ && key == core::class_key; }
  // The very string that the kernel has for that class, if it has one.
  std::uint64_t add_class(const std::string& name);
  // For a grid kernel. A key that is new gets the next place.
  std::size_t place_of_key(const std::string& key);
  std::string spelling_of(pc::Boxed key);

  bool is_used() const { return !bytes_.empty() || core::reads_bytes(use_) || !kernel_.literals.empty(); }
  // That many more are about to be added.
  void reserve(std::size_t bytes);
  // Of an open pool, with all the room that it may grow into.
  std::string_view bytes();
  const pc::u8* data() { return reinterpret_cast<const pc::u8*>(arena_ ? arena_->data() : bytes().data()); }
  std::string_view text(std::uint64_t word);
  // The pool with its table of keys. Nothing may be added while the array is in use.
  ArrayPtr finish();
  // In place of that, for a kernel that builds strings: they go into an arena, after those that are here.
  ArrayPtr open();
  // What an open pool holds so far.
  ArrayPtr snapshot();
  // Null unless it is open.
  TextArena* arena() { return arena_.get(); }
  // Starts again from what was added, for another run.
  void close() { arena_.reset(); }

 private:
  void add_constant_keys();
  std::uint64_t append(std::string_view text);

  const core::Kernel& kernel_;
  core::TextUse use_;
  std::optional<std::size_t> class_place_;
  Bulk<char> bytes_;
  bool has_known_fractions_ = false;
  KeyTable keys_;
  std::unordered_map<std::string_view, std::size_t> constant_places_;
  std::unordered_map<std::string, std::size_t> places_;
  std::shared_ptr<TextArena> arena_;
};

}  // namespace percuda::runtime
