#pragma once

// The polyhedral model of a loop nest: statements, the iterations in which each runs, and the elements that
// it touches.

#include <deque>
#include <optional>
#include <vector>

#include "src/parallel/nests/canonical.hpp"

namespace percuda::parallel::nests {

struct Element {
  ExprPtr array;
  ExprPtr index;
};

// An array, or a scalar that passes from one statement to another. A scalar has an element for each iteration
// of the loops that it is private to, so it holds none of them back.
struct Location {
  std::optional<ArrayId> array;
  std::optional<VariableId> scalar;
  // By axis of the array. An axis with pitches is several coordinates.
  std::vector<std::vector<ExprPtr>> pitches;
  std::vector<ExprPtr> origin;  // The leading coordinates of the array's first element, unless they are zero.
  // Whether the last of those counts from the one before, as suits a band: an I64 that is 0 or 1, or null.
  ExprPtr skew;

  Element element_at(const ir::Kernel& kernel, std::vector<ExprPtr> coordinates) const;
};

struct Reference {
  std::size_t location;
  bool writes;
  bool is_certain;                   // The data does not decide whether it is made.
  std::vector<ExprPtr> coordinates;  // Null where the data decides.
  isl::map elements;                 // From iterations. It has all that it may touch.
  Element element;                   // As the code has it. Null for a scalar.

  bool is_exact() const;
};

// Straight code, perhaps with branches, that always runs as a whole.
struct Statement {
  struct Loop {
    int number;     // Loops and statements are numbered in the order of the text.
    bool is_short;  // It has a few iterations, whatever the parameters are.
    Span span;
  };

  std::vector<Loop> loops;
  int number;
  Scope scope;
  Block code;
  std::vector<Reference> references;

  std::size_t depth() const { return loops.size(); }
  std::size_t loops_shared_with(const Statement& other) const;
  // Has the code use another location for what the reference touches.
  void redirect(Reference& reference, std::size_t location, const Element& element);
};

struct Nest {
  std::vector<Location> locations;
  std::deque<Statement> statements;
  isl::set context;  // The parameters for which the loops are not empty.
};

// The block is in canonical form. Nothing if statements share a value that is no number.
std::optional<Nest> model_of(const Site& site, const Block& block, const Scope& outside);

// A statement that copies each of a set's elements from one place to another.
Statement copy_statement(const Site& site, const isl::set& elements, const Location& from, const Location& to,
                         Span span);

}  // namespace percuda::parallel::nests
