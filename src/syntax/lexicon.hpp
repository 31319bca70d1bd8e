#pragma once

// What perl knows of bare words while it parses: its own functions, and the subs declared so far.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/vocabulary.hpp"
#include "src/support/restore.hpp"
#include "src/syntax/tree.hpp"

namespace percuda::syntax {

class Lexicon {
 public:
  grammar::WordClass classify(std::string_view word) const;
  void declare_sub(Node sub);
  // Does nothing unless the statement is `use constant`.
  void declare_constants(Node use);
  void import_builtins(Node use);
  // Imports from `builtin` are lexical: those made while the result lives end with it.
  [[nodiscard]] Restore<std::vector<std::string_view>> enter_block() { return {builtins_, builtins_}; }

 private:
  // By name without a package.
  std::map<std::string, grammar::WordClass, std::less<>> declared_;
  std::vector<std::string_view> builtins_;
};

// One of perl's keywords or functions.
bool is_core_word(std::string_view word);

// A sub's prototype, from parentheses or from the attribute, without blanks.
std::optional<std::string> prototype_of(Node sub);

// Whether signatures are on after this `use` or `no`, if it decides that.
std::optional<bool> signatures_after(Node use);

// `use strict`, or a version from 5.12 on.
bool turns_on_strict(Node use);
// Whether it asks for a version of perl that turns warnings on.
bool turns_on_warnings(Node use);
bool turns_on_bitwise(Node use);

// The short names that `use builtin` lists, or that a version from 5.40 on brings. They outlive the tree.
std::vector<std::string_view> builtins_imported_by(Node use);

}  // namespace percuda::syntax
