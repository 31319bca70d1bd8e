#pragma once

#include <map>
#include <string>
#include <string_view>

#include "runtime/heap/text_arena.hpp"
#include "src/prelude/list.hpp"
#include "src/support/format.hpp"

namespace percuda::runtime {

// Perl's operators that make strings. Each takes strings and numbers, and gives the word of a string.
class TextEditor {
 public:
  explicit TextEditor(TextArena& arena) : arena_(arena) {}

  // Throws an Error that has no place yet.
  pc::u64 make(pc::TextEdit how, pc::Boxed first, pc::Boxed second);
  pc::u64 added(std::string_view bytes);

 private:
  // It lasts until the next call.
  std::string_view spelling_of(pc::Boxed value);
  pc::u64 unshared(std::string_view bytes);

  pc::u64 combine_bits(pc::TextEdit how, pc::Boxed first, pc::Boxed second);
  pc::u64 concatenate(pc::Boxed first, pc::Boxed second);
  pc::u64 repeat(std::string_view bytes, pc::i64 times);
  pc::u64 format(std::string_view conversion, pc::Boxed value);
  pc::u64 translate(pc::Boxed text, pc::Boxed table);
  pc::u64 change_case(pc::TextEdit how, std::string_view bytes);

  TextArena& arena_;
  std::string digits_;
  std::string draft_;
  std::map<std::string, Format, std::less<>> formats_;
};

}  // namespace percuda::runtime
