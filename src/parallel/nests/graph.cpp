#include "src/parallel/nests/graph.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace percuda::parallel::nests {
namespace {

struct Uses {
  std::optional<isl::map> writes;
  std::optional<isl::map> all;
};

std::map<std::size_t, Uses> uses_by_location(const Statement& statement) {
  std::map<std::size_t, Uses> uses;
  const auto add = [](std::optional<isl::map>& known, const isl::map& more) {
    known = known ? known->unite(more).coalesce() : more;
  };
  for (const Reference& reference : statement.references) {
    add(uses[reference.location].all, reference.elements);
    if (reference.writes) add(uses[reference.location].writes, reference.elements);
  }
  return uses;
}

std::optional<isl::map> conflicts_of(const std::map<std::size_t, Uses>& first,
                                     const std::map<std::size_t, Uses>& second) {
  std::optional<isl::map> conflicts;
  const auto add = [&](const std::optional<isl::map>& one, const std::optional<isl::map>& other) {
    if (!one || !other) return;
    const isl::map pairs = one->apply_range(other->reverse());
    conflicts = conflicts ? conflicts->unite(pairs) : pairs;
  };
  for (const auto& [location, mine] : first) {
    const auto theirs = second.find(location);
    if (theirs == second.end()) continue;
    add(mine.writes, theirs->second.all);
    add(mine.all, theirs->second.writes);
  }
  return conflicts;
}

}  // namespace

isl::map in_order(const Statement& first, const Statement& second) {
  const isl::map all =
      isl::manage(isl_map_from_domain_and_range(isl_set_universe(first.scope.domain.space().release()),
                                                isl_set_universe(second.scope.domain.space().release())));
  const std::size_t shared = first.loops_shared_with(second);
  isl::map pairs = first.number < second.number ? agreeing_in(all, shared) : isl::map::empty(all.space());
  for (std::size_t level = 0; level < shared; ++level)
    pairs = pairs.unite(rising_in(agreeing_in(all, level), level, level));
  return pairs;
}

isl::map meetings_of(const Reference& one, const Reference& other) {
  return one.elements.apply_range(other.elements.reverse());
}

std::vector<Use> uses_of(Nest& nest, std::size_t location) {
  std::vector<Use> uses;
  for (Statement& statement : nest.statements) {
    for (Reference& reference : statement.references) {
      if (reference.location == location) uses.push_back({&statement, &reference});
    }
  }
  return uses;
}

isl::map flow_between(const Use& earlier, const Use& later) {
  return meetings_of(*earlier.reference, *later.reference)
      .intersect(in_order(*earlier.statement, *later.statement));
}

Piece Piece::all_of(const Statement& statement, const isl::set& context) {
  return {&statement, statement.scope.domain.intersect_params(context),
          std::vector<std::optional<VariableId>>(statement.depth())};
}

Piece Piece::within(const isl::set& narrower) const {
  return {statement, instances.intersect(narrower), pinned};
}

Piece Piece::pinning(std::size_t counter, VariableId value) const {
  Piece narrower = within(dimension(instances, counter).eq_set(parameter(instances, value)));
  narrower.pinned[counter] = value;
  return narrower;
}

Piece Piece::unpinning(std::size_t counter) const {
  Piece wider{statement, for_any_value_of(instances, pinned[counter].value()), pinned};
  wider.pinned[counter].reset();
  return wider;
}

std::vector<std::size_t> Piece::long_counters() const {
  std::vector<std::size_t> counters;
  for (std::size_t at = 0; at < pinned.size(); ++at) {
    if (!pinned[at] && !statement->loops[at].is_short) counters.push_back(at);
  }
  return counters;
}

std::size_t principal_of(const Pieces& pieces) {
  return std::ranges::max_element(pieces, {},
                                  [](const Piece& piece) { return piece.long_counters().size(); }) -
         pieces.begin();
}

std::size_t degree_of(const Pieces& pieces) {
  return pieces.empty() ? 0 : pieces[principal_of(pieces)].long_counters().size();
}

Graph Graph::part(std::span<const std::size_t> places) const {
  Graph made;
  for (const std::size_t place : places) made.pieces.push_back(pieces[place]);
  const auto renumbered = [&](std::size_t place) -> std::size_t {
    return std::ranges::find(places, place) - places.begin();
  };
  for (const auto& [from, to, pairs] : edges) {
    if (renumbered(from) < places.size() && renumbered(to) < places.size())
      made.edges.push_back({renumbered(from), renumbered(to), pairs});
  }
  return made;
}

std::vector<std::vector<std::size_t>> Graph::components() const {
  std::vector<std::size_t> left(pieces.size());
  std::iota(left.begin(), left.end(), 0);
  std::vector<std::vector<bool>> reaches(left.size(), std::vector<bool>(left.size()));
  for (const Edge& edge : edges) reaches[edge.from][edge.to] = true;
  for (const std::size_t via : left) {
    reaches[via][via] = true;
    for (const std::size_t from : left) {
      for (const std::size_t to : left)
        reaches[from][to] = reaches[from][to] || (reaches[from][via] && reaches[via][to]);
    }
  }
  std::vector<std::vector<std::size_t>> found;
  while (!left.empty()) {
    const std::size_t first = *std::ranges::find_if(left, [&](std::size_t one) {
      return std::ranges::all_of(
          left, [&](std::size_t other) { return !reaches[other][one] || reaches[one][other]; });
    });
    const auto is_in_it = [&](std::size_t other) -> bool { return reaches[other][first]; };
    std::ranges::copy_if(left, std::back_inserter(found.emplace_back()), is_in_it);
    std::erase_if(left, is_in_it);
  }
  return found;
}

Dependences::Dependences(const Nest& nest) {
  std::vector<std::map<std::size_t, Uses>> uses;
  uses.reserve(nest.statements.size());
  for (const Statement& statement : nest.statements) uses.push_back(uses_by_location(statement));
  for (std::size_t from = 0; from < uses.size(); ++from) {
    for (std::size_t to = 0; to < uses.size(); ++to) {
      const std::optional<isl::map> conflicts = conflicts_of(uses[from], uses[to]);
      if (!conflicts) continue;
      const Statement& first = nest.statements[from];
      const Statement& second = nest.statements[to];
      const isl::map pairs =
          conflicts->coalesce().intersect(in_order(first, second)).intersect_params(nest.context);
      if (!pairs.is_empty()) pairs_.emplace(std::pair(&first, &second), pairs.coalesce());
    }
  }
}

Graph Dependences::among(Pieces pieces) const {
  Graph graph{std::move(pieces)};
  for (std::size_t from = 0; from < graph.pieces.size(); ++from) {
    for (std::size_t to = 0; to < graph.pieces.size(); ++to) {
      const auto known = pairs_.find({graph.pieces[from].statement, graph.pieces[to].statement});
      if (known == pairs_.end()) continue;
      const isl::map pairs = known->second.intersect_domain(graph.pieces[from].instances)
                                 .intersect_range(graph.pieces[to].instances);
      if (!pairs.is_empty()) graph.edges.push_back({from, to, pairs});
    }
  }
  return graph;
}

}  // namespace percuda::parallel::nests
