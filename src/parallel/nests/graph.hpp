#pragma once

// The exact dependences between the iterations of a nest's statements.

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "src/parallel/nests/nest.hpp"

namespace percuda::parallel::nests {

// The pairs of iterations in which the first statement runs before the second.
isl::map in_order(const Statement& first, const Statement& second);
// The pairs of iterations in which the references may touch one element.
isl::map meetings_of(const Reference& one, const Reference& other);

struct Use {
  Statement* statement;
  Reference* reference;
};

std::vector<Use> uses_of(Nest& nest, std::size_t location);
// The pairs of iterations in which the second may touch an element after the first has.
isl::map flow_between(const Use& earlier, const Use& later);

// Some of the iterations of a statement.
struct Piece {
  const Statement* statement;
  isl::set instances;
  std::vector<std::optional<VariableId>> pinned;  // By counter: the parameter that it is equal to, if any.

  static Piece all_of(const Statement& statement, const isl::set& context);
  Piece within(const isl::set& narrower) const;
  Piece pinning(std::size_t counter, VariableId value) const;
  Piece unpinning(std::size_t counter) const;
  // Its counters that are not pinned, and whose loops may be long.
  std::vector<std::size_t> long_counters() const;
};

using Pieces = std::vector<Piece>;

// The work grows as this power of the size.
std::size_t degree_of(const Pieces& pieces);
// The place of the first that has that degree.
std::size_t principal_of(const Pieces& pieces);

struct Graph {
  // Each pair must keep its order.
  struct Edge {
    std::size_t from;
    std::size_t to;
    isl::map pairs;
  };

  Pieces pieces;
  std::vector<Edge> edges;

  Graph part(std::span<const std::size_t> places) const;
  // The places in each strongly connected component. These can run one after another, and keep the order of
  // the text where they may.
  std::vector<std::vector<std::size_t>> components() const;
};

class Dependences {
 public:
  explicit Dependences(const Nest& nest);
  Graph among(Pieces pieces) const;

 private:
  std::map<std::pair<const Statement*, const Statement*>, isl::map> pairs_;
};

}  // namespace percuda::parallel::nests
