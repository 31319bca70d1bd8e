#include "src/parallel/nests/grids.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

namespace percuda::parallel::nests {
namespace {

constexpr std::size_t most_permuted_axes = 4;

// Pieces of a graph that are to be one grid.
struct Group {
  std::vector<std::size_t> places;
  std::vector<Axis> axes;
};

// The long loops that each cell would run.
std::set<int> inner_loops_of(const Graph& graph, const Group& group) {
  std::set<int> loops;
  for (std::size_t at = 0; at < group.places.size(); ++at) {
    const Piece& piece = graph.pieces[group.places[at]];
    for (const std::size_t counter : piece.long_counters()) {
      if (std::ranges::none_of(group.axes, [&](const Axis& axis) { return axis[at] == counter; }))
        loops.insert(piece.statement->loops[counter].number);
    }
  }
  return loops;
}

std::set<std::size_t> scalars_of(const Graph& graph, const Group& group) {
  std::set<std::size_t> scalars;
  for (const std::size_t place : group.places) {
    for (const Reference& reference : graph.pieces[place].statement->references) {
      if (!reference.element.array) scalars.insert(reference.location);
    }
  }
  return scalars;
}

// A cell with one loop can be tiled. Two are worth it only to keep a scalar out of memory.
bool gains_by_fusing(const Graph& graph, const Group& first, const Group& second) {
  const std::set<int> mine = inner_loops_of(graph, first);
  const std::set<int> theirs = inner_loops_of(graph, second);
  const std::set<std::size_t> scalars = scalars_of(graph, first);
  return first.axes.empty() || mine.empty() || theirs.empty() || mine == theirs ||
         std::ranges::any_of(scalars_of(graph, second),
                             [&](std::size_t one) { return scalars.contains(one); });
}

// Such pieces are in far-off parts of an array, as a row and a column of blocks are.
bool share_statement(const Graph& graph, const Group& first, const Group& second) {
  const auto statement_at = [&](std::size_t place) { return graph.pieces[place].statement; };
  return std::ranges::find_first_of(first.places, second.places, {}, statement_at, statement_at) !=
         first.places.end();
}

// Pieces with no dependence between them are fused only along loops that they shared in the text.
bool can_fuse(const Graph& whole, const Group& joined, std::size_t first_count, Fusion fusion) {
  const Graph graph = whole.part(joined.places);
  bool is_linked = false;
  for (const Graph::Edge& edge : graph.edges) {
    if ((edge.from < first_count) == (edge.to < first_count)) continue;
    is_linked = true;
    if (!std::ranges::all_of(joined.axes, [&](const Axis& axis) { return is_kept_by(edge, axis); }))
      return false;
  }
  return is_linked || fusion == Fusion::Greedy || std::ranges::all_of(joined.axes, [&](const Axis& axis) {
           return graph.pieces.front().statement->loops[axis.front()].number ==
                  graph.pieces.back().statement->loops[axis.back()].number;
         });
}

bool fuse(const Graph& graph, Group& first, const Group& second, Fusion fusion) {
  const std::size_t count = first.axes.size();
  if (second.axes.size() != count || count > most_permuted_axes ||
      (fusion == Fusion::Greedy ? share_statement(graph, first, second)
                                : !gains_by_fusing(graph, first, second)))
    return false;
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  do {
    Group joined = first;
    joined.places.insert(joined.places.end(), second.places.begin(), second.places.end());
    for (std::size_t at = 0; at < count; ++at)
      joined.axes[at].insert(joined.axes[at].end(), second.axes[order[at]].begin(),
                             second.axes[order[at]].end());
    if (!can_fuse(graph, joined, first.places.size(), fusion)) continue;
    // The piece with the most work says which axis goes along memory.
    const bool second_leads =
        degree_of(graph.part(second.places).pieces) > degree_of(graph.part(first.places).pieces);
    first = joined;
    for (std::size_t at = 0; second_leads && at < count; ++at) first.axes[order[at]] = joined.axes[at];
    return true;
  } while (std::ranges::next_permutation(order).found);
  return false;
}

std::string name_of(const Workshop& shop, const Pieces& pieces, const Axis& axis) {
  const std::size_t principal = principal_of(pieces);
  return shop.site.kernel[pieces[principal].statement->scope.counters[axis[principal]]].name;
}

Step grid_of(const Workshop& shop, const Graph& graph, const Group& group) {
  Step grid{group.axes.empty() ? Step::Kind::Tiles : Step::Kind::Grid};
  for (const std::size_t place : group.places) grid.pieces.push_back(graph.pieces[place]);
  for (const Axis& axis : group.axes) {
    grid.coordinates.push_back(shop.coordinate(name_of(shop, grid.pieces, axis)));
    grid.pieces = pinned_along(grid.pieces, axis, grid.coordinates.back());
  }
  return grid;
}

}  // namespace

Steps grids_for(const Workshop& shop, const Graph& graph, const SerialPlanner& plan_serial, Fusion fusion) {
  Steps steps;
  std::optional<Group> open;
  const auto close = [&] {
    if (open) steps.push_back(grid_of(shop, graph, *std::exchange(open, std::nullopt)));
  };
  for (const std::vector<std::size_t>& places : graph.components()) {
    const Graph component = graph.part(places);
    const Group group{places, parallel_axes_of(component)};
    if (const Steps own = group.axes.empty() && plan_serial ? plan_serial(component) : Steps{};
        !own.empty()) {
      close();
      steps.insert(steps.end(), own.begin(), own.end());
    } else if (!open || !fuse(graph, *open, group, fusion)) {
      close();
      open = group;
    }
  }
  close();
  return steps;
}

Step loop_along(const Workshop& shop, const Pieces& pieces, const Axis& time,
                const SerialPlanner& plan_serial) {
  const VariableId now = shop.coordinate(name_of(shop, pieces, time));
  const Pieces pinned = pinned_along(pieces, time, now);
  return {Step::Kind::Loop, {now}, pinned, grids_for(shop, shop.dependences.among(pinned), plan_serial)};
}

}  // namespace percuda::parallel::nests
