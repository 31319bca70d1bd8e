#include "src/parallel/nests/scheduler.hpp"

#include <algorithm>

#include "src/parallel/nests/blocking.hpp"
#include "src/parallel/nests/grids.hpp"
#include "src/parallel/nests/time_tiling.hpp"
#include "src/parallel/nests/wavefront.hpp"

namespace percuda::parallel::nests {
namespace {

Steps with_panels(const Workshop& shop, const Pieces& pieces, const Axis& time, const Steps& loop) {
  Steps panels = in_panels(shop, pieces, time);
  if (panels.empty()) return loop;
  return {{.kind = Step::Kind::Choice, .body = loop, .otherwise = std::move(panels)}};
}

// A component in which each counter carries a dependence.
Steps plan_serial(const Workshop& shop, const Graph& graph) {
  const std::size_t work = degree_of(graph.pieces);
  if (work < 2) return {};
  const std::vector<Axis> times = time_axes_of(graph);
  Steps best;
  Axis best_time;
  std::size_t least_span = work;
  for (const Axis& time : times) {
    const Steps steps{loop_along(shop, graph.pieces, time)};
    if (span_of(steps) >= least_span) continue;
    best = steps;
    best_time = time;
    least_span = span_of(steps);
    if (least_span > 1) continue;
    const Steps blocked = in_blocks(shop, graph.pieces, time);
    return blocked.empty() ? best : blocked;
  }
  if (Steps front = as_wavefront(shop, graph, least_span); !front.empty()) return front;
  if (!best.empty()) return with_panels(shop, graph.pieces, best_time, best);
  if (times.empty()) return {};
  const Steps nested{loop_along(shop, graph.pieces, times.front(),
                                [&](const Graph& inner) { return plan_serial(shop, inner); })};
  return span_of(nested) < work ? nested : Steps{};
}

}  // namespace

std::size_t span_of(const Steps& steps) {
  std::size_t span = 0;
  for (const Step& step : steps) {
    const bool is_leaf = step.kind == Step::Kind::Grid || step.kind == Step::Kind::Tiles;
    span = std::max(
        span, step.span.value_or(is_leaf ? degree_of(step.pieces)
                                         : span_of(step.body) + (step.kind == Step::Kind::Loop ? 1 : 0)));
  }
  return span;
}

Steps schedule(const Workshop& shop) {
  Pieces pieces;
  for (const Statement& statement : shop.nest.statements)
    pieces.push_back(Piece::all_of(statement, shop.nest.context));
  Steps steps = grids_for(shop, shop.dependences.among(pieces),
                          [&](const Graph& component) { return plan_serial(shop, component); });
  for (Step& step : steps) tile_in_time(shop, step);
  return steps;
}

}  // namespace percuda::parallel::nests
