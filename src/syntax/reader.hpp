#pragma once

// The state of one parse, and what each role in grammar/markers.hpp does to it.

#include <cstdint>
#include <map>
#include <string_view>

#include "grammar/vocabulary.hpp"
#include "src/support/source.hpp"
#include "src/syntax/lexicon.hpp"
#include "src/syntax/tree.hpp"

namespace percuda::syntax {

struct Cursor {
  const char* at;
  const char* end;
};

class Reader {
 public:
  using Body = bool (*)(Reader&);

  // The blanks and comments that were read last. A node that ends with them ends before them.
  struct Gap {
    const char* begin = nullptr;
    const char* end = nullptr;
  };

  struct Checkpoint {
    const char* at;
    std::size_t nodes;
    Gap gap;
  };

  explicit Reader(const Source& source);

  Cursor& cursor() { return cursor_; }
  Tree finish() &&;

  Checkpoint checkpoint() const { return {cursor_.at, node_count_, gap_}; }
  void rewind(const Checkpoint& to) {
    cursor_.at = to.at;
    node_count_ = to.nodes;
    gap_ = to.gap;
  }

  bool perform(grammar::role::Node role, Body body);
  bool perform(grammar::role::Raise role, Body body);
  bool perform(grammar::role::Word role, Body body);
  bool perform(grammar::role::Delimited role, Body body);
  bool perform(grammar::role::Lookahead role, Body body);
  bool perform(grammar::role::Nested role, Body body);
  bool perform(grammar::role::Scope role, Body body);
  bool perform(grammar::role::Strict role, Body body);
  bool perform(grammar::role::Recover role, Body body, Body skip);
  bool perform(grammar::role::Gap role, Body body);
  bool perform(grammar::role::LineStart role, Body body);
  bool perform(grammar::role::LineBreak role, Body body);
  bool perform(grammar::role::Heredoc role, Body body);
  bool perform(grammar::role::Prototype role, Body body);
  bool perform(grammar::role::SubName role, Body body);

 private:
  std::uint32_t offset_of(const char* position) const;
  Span span_of(const char* begin, const char* end) const;
  std::string_view text_since(const char* begin) const;
  const char* end_of_last_token() const;
  Node last_node() const { return {tree_, node_count_ - 1}; }
  void add_node(Kind kind, std::uint32_t begin, std::size_t first);
  bool try_to_skip(Body skip);

  std::string_view text_;
  Cursor cursor_;
  Tree tree_;
  std::size_t node_count_ = 0;  // Entries past this one were rewound.
  Gap gap_;
  Lexicon lexicon_;
  const char* opener_ = nullptr;  // Where the innermost nested rule began.
  int depth_ = 0;
  bool strict_ = false;
  bool signatures_ = false;
  // For a line with here-documents: from the start of the next line to the end of their bodies.
  std::map<const char*, const char*> heredoc_bodies_;
  const char* last_heredoc_ = nullptr;
};

}  // namespace percuda::syntax
