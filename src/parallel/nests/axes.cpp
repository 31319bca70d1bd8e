#include "src/parallel/nests/axes.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "src/analysis/uses.hpp"

namespace percuda::parallel::nests {
namespace {

constexpr std::size_t most_time_axes = 6;
constexpr std::size_t most_time_axes_ranked = 64;
constexpr int most_trials = 4000;

// Tries each counter of each piece in turn, and goes back when a dependence rules the choice out.
class AxisSearch {
 public:
  AxisSearch(const Graph& graph, bool may_rise) : graph_(graph), may_rise_(may_rise) {
    for (const Piece& piece : graph.pieces) candidates_.push_back(piece.long_counters());
  }

  std::vector<Axis> find(std::size_t most) {
    found_.clear();
    Axis axis;
    extend(axis, most);
    return found_;
  }

  void use_up(const Axis& axis) {
    for (std::size_t piece = 0; piece < axis.size(); ++piece) std::erase(candidates_[piece], axis[piece]);
  }

 private:
  void extend(Axis& axis, std::size_t most) {
    if (axis.size() == graph_.pieces.size()) return found_.push_back(axis);
    for (const std::size_t counter : candidates_[axis.size()]) {
      if (found_.size() == most || ++trials_ > most_trials) return;
      axis.push_back(counter);
      if (std::ranges::all_of(graph_.edges, [&](const Graph::Edge& edge) { return allows(edge, axis); }))
        extend(axis, most);
      axis.pop_back();
    }
  }

  bool allows(const Graph::Edge& edge, const Axis& axis) {
    if (std::max(edge.from, edge.to) + 1 != axis.size()) return true;
    const auto [entry, is_new] = verdicts_.try_emplace({&edge, axis[edge.from], axis[edge.to]});
    if (is_new)
      entry->second = may_rise_ ? falling_in(edge.pairs, axis[edge.from], axis[edge.to]).is_empty()
                                : is_kept_by(edge, axis);
    return entry->second;
  }

  const Graph& graph_;
  bool may_rise_;
  std::vector<std::vector<std::size_t>> candidates_;  // By piece.
  std::map<std::tuple<const Graph::Edge*, std::size_t, std::size_t>, bool> verdicts_;
  std::vector<Axis> found_;
  int trials_ = 0;
};

// How many references go along memory with the axis. A store counts for more than a load.
int contiguity_of(const Pieces& pieces, const Axis& axis) {
  int score = 0;
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    const Statement& statement = *pieces[at].statement;
    for (const Reference& reference : statement.references) {
      const ExprPtr last = reference.element.array ? reference.coordinates.back() : nullptr;
      if (last && ir::reads(last, statement.scope.counters[axis[at]])) score += reference.writes ? 2 : 1;
    }
  }
  return score;
}

// How many pieces store to the same elements all along the axis.
int accumulations_along(const Pieces& pieces, const Axis& axis) {
  int count = 0;
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    const Statement& statement = *pieces[at].statement;
    const auto moves = [&](const ExprPtr& one) {
      return !one || ir::reads(one, statement.scope.counters[axis[at]]);
    };
    const auto stays = [&](const Reference& one) {
      return one.writes && std::ranges::none_of(one.coordinates, moves);
    };
    count += std::ranges::any_of(statement.references, stays) ? 1 : 0;
  }
  return count;
}

}  // namespace

bool is_kept_by(const Graph::Edge& edge, const Axis& axis) {
  return falling_in(edge.pairs, axis[edge.from], axis[edge.to]).is_empty() &&
         rising_in(edge.pairs, axis[edge.from], axis[edge.to]).is_empty();
}

std::vector<Axis> parallel_axes_of(const Graph& graph) {
  AxisSearch search(graph, false);
  std::vector<Axis> axes;
  for (std::vector<Axis> next; !(next = search.find(1)).empty();)
    search.use_up(axes.emplace_back(next.front()));
  std::ranges::stable_sort(axes, {}, [&](const Axis& axis) { return contiguity_of(graph.pieces, axis); });
  return axes;
}

std::vector<Axis> time_axes_of(const Graph& graph) {
  std::vector<Axis> axes = AxisSearch(graph, true).find(most_time_axes_ranked);
  std::ranges::stable_sort(axes, std::greater(),
                           [&](const Axis& axis) { return accumulations_along(graph.pieces, axis); });
  axes.resize(std::min(axes.size(), most_time_axes));
  return axes;
}

Pieces pinned_along(const Pieces& pieces, const Axis& axis, VariableId coordinate) {
  Pieces pinned;
  for (std::size_t at = 0; at < pieces.size(); ++at)
    pinned.push_back(pieces[at].pinning(axis[at], coordinate));
  return pinned;
}

}  // namespace percuda::parallel::nests
