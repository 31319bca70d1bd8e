#include "src/parallel/nests/blocking.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "src/parallel/nests/grids.hpp"

namespace percuda::parallel::nests {
namespace {

// Two blocks of a matrix fit a GPU's shared memory, or one that is larger and a piece of a vector.
constexpr long side_for_matrices = 32;
constexpr long side_for_vectors = 64;
// The diagonal block of a panel is one core's work, and grows with the side.
constexpr long side_of_panels = 8;

class Blocker {
 public:
  Blocker(const Workshop& shop, const Pieces& pieces, const Axis& time, long side)
      : shop_(shop), degree_(degree_of(pieces)), side_(side), block_(shop.coordinate("block")) {
    for (std::size_t at = 0; at < pieces.size(); ++at) {
      times_[pieces[at].statement] = time[at];
      split(pieces[at], time[at]);
    }
  }

  Steps blocks() const {
    const std::vector<Graph> ranks = by_rank(degree_);
    if (ranks.empty()) return {};
    Step loop{.kind = Step::Kind::Loop, .coordinates = {block_}, .pieces = pieces_, .span = 1};
    for (std::size_t rank = 0; rank < degree_; ++rank) {
      const Graph& part = ranks[rank];
      const Steps grids =
          rank == 0 ? Steps{{Step::Kind::Tiles, {}, part.pieces}}
                    : grids_for(shop_, part, {}, rank + 1 < degree_ ? Fusion::Greedy : Fusion::IfItGains);
      if (rank + 1 == degree_ && span_of(grids) > 1) return {};
      for (const Step& grid : grids) {
        if (!grid.pieces.empty()) loop.body.push_back(degree_of(grid.pieces) > 1 ? with_teams(grid) : grid);
      }
    }
    return {loop};
  }

  Steps panels() const {
    const std::vector<Graph> ranks = by_rank(2);
    if (ranks.empty()) return {};
    Steps body = grids_for(shop_, ranks.back());
    if (std::ranges::any_of(body, [](const Step& grid) { return grid.coordinates.empty(); })) return {};
    body.insert(body.begin(), {Step::Kind::Tiles, {}, ranks.front().pieces});
    return {{Step::Kind::Loop, {block_}, pieces_, std::move(body)}};
  }

 private:
  // None unless there are that many ranks, which can run one after another.
  std::vector<Graph> by_rank(std::size_t count) const {
    if (rank_.empty() || std::ranges::max(rank_) + 1 != count) return {};
    const Graph graph = shop_.dependences.among(pieces_);
    if (std::ranges::any_of(graph.edges,
                            [&](const Graph::Edge& edge) { return rank_[edge.from] > rank_[edge.to]; }))
      return {};
    std::vector<Graph> ranks;
    for (std::size_t rank = 0; rank < count; ++rank) {
      std::vector<std::size_t> places;
      for (std::size_t at = 0; at < pieces_.size(); ++at) {
        if (rank_[at] == rank) places.push_back(at);
      }
      ranks.push_back(graph.part(places));
    }
    return ranks;
  }

  isl::set in_tile(const isl::set& like, std::size_t counter, VariableId tile) const {
    const isl::pw_aff start = parameter(like, tile).scale(side_);
    const isl::pw_aff value = dimension(like, counter);
    return value.ge_set(start).intersect(value.lt_set(start.add_constant(side_)));
  }

  void split(const Piece& piece, std::size_t time) {
    const isl::set& all = piece.instances;
    std::vector<std::size_t> ahead = piece.long_counters();
    std::erase_if(ahead, [&](std::size_t counter) {
      return counter == time || !all.is_subset(dimension(all, counter).ge_set(dimension(all, time)));
    });
    const isl::pw_aff end = parameter(all, block_).scale(side_).add_constant(side_);
    for (unsigned beyond = 0; beyond < 1U << ahead.size(); ++beyond) {
      Piece part = piece.within(in_tile(all, time, block_));
      for (std::size_t at = 0; at < ahead.size(); ++at) {
        const isl::pw_aff counter = dimension(all, ahead[at]);
        part = part.within((beyond >> at & 1) != 0 ? counter.ge_set(end) : counter.lt_set(end));
      }
      if (part.instances.is_empty()) continue;
      pieces_.push_back(part);
      rank_.push_back(std::popcount(beyond));
    }
  }

  // One thread of a GPU would take too long over a cell with two loops. So a block of threads takes as many
  // cells as a side has, and goes through the times together.
  Step with_teams(const Step& grid) const {
    if (grid.coordinates.size() > 1) return grid;
    Step teams{.kind = Step::Kind::Teams, .is_staged = true};
    if (!grid.coordinates.empty()) teams.coordinates.push_back(shop_.coordinate("tile"));
    Axis time;
    for (Piece piece : grid.pieces) {
      time.push_back(times_.at(piece.statement));
      if (!grid.coordinates.empty()) {
        const std::size_t counter =
            std::ranges::find(piece.pinned, grid.coordinates.front()) - piece.pinned.begin();
        piece = piece.unpinning(counter).within(in_tile(piece.instances, counter, teams.coordinates.front()));
      }
      teams.pieces.push_back(piece);
    }
    teams.body = {loop_along(shop_, teams.pieces, time)};
    return {.kind = Step::Kind::Choice, .body = {teams}, .otherwise = {grid}};
  }

  const Workshop& shop_;
  std::size_t degree_;
  long side_;
  VariableId block_;
  std::map<const Statement*, std::size_t> times_;  // The counter that is the time.
  Pieces pieces_;
  std::vector<std::size_t> rank_;  // By piece: how many of its counters are beyond the block.
};

}  // namespace

Steps in_blocks(const Workshop& shop, const Pieces& pieces, const Axis& time) {
  const long side = degree_of(pieces) > 2 ? side_for_matrices : side_for_vectors;
  Steps steps = Blocker(shop, pieces, time, side).blocks();
  if (!steps.empty()) shop.techniques.insert(Technique::Blocking);
  return steps;
}

Steps in_panels(const Workshop& shop, const Pieces& pieces, const Axis& time) {
  Steps steps = Blocker(shop, pieces, time, side_of_panels).panels();
  if (!steps.empty()) shop.techniques.insert(Technique::Panels);
  return steps;
}

}  // namespace percuda::parallel::nests
