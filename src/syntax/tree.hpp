#pragma once

// The parse tree: what the grammar matched, before spellings are made the same.

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "grammar/vocabulary.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/source.hpp"

namespace percuda::syntax {

using grammar::Kind;

// Nodes lie in one vector, each after its descendants, so that going back in the text is only a resize.
struct Tree {
  struct Entry {
    Kind kind;
    std::uint32_t begin;
    std::uint32_t end;
    std::uint32_t first;  // The index at which its descendants start.
    int height;
  };

  const Source* source = nullptr;
  std::vector<Entry> entries;
  // For each Skipped node, by where it begins: the error that made the parser step over it.
  std::map<std::uint32_t, Diagnostic> skip_reasons;
};

// A view of one node.
class Node {
 public:
  Node(const Tree& tree, std::size_t index) : tree_(&tree), index_(index) {}
  // The node that was completed last: the root of a finished tree.
  static Node last_of(const Tree& tree) { return {tree, tree.entries.size() - 1}; }

  Kind kind() const { return entry().kind; }
  bool is(Kind other) const { return kind() == other; }
  Span span() const { return {tree_->source, entry().begin, entry().end}; }
  std::string_view text() const { return span().text(); }
  std::vector<Node> children() const;
  Node child(std::size_t position) const { return children().at(position); }
  // The operands of a Comma, or else the node alone.
  std::vector<Node> items() const;
  const Diagnostic& skip_reason() const { return tree_->skip_reasons.at(entry().begin); }

 private:
  const Tree::Entry& entry() const { return tree_->entries[index_]; }

  const Tree* tree_;
  std::size_t index_;
};

}  // namespace percuda::syntax
