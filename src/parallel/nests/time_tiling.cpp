#include "src/parallel/nests/time_tiling.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "src/analysis/uses.hpp"
#include "src/parallel/nests/expressions.hpp"

namespace percuda::parallel::nests {
namespace {

constexpr long steepest_slope = 8;
// A band should fit the first cache. If its rows are too long for that, it is made wide enough for some
// steps, as far as the second cache allows.
constexpr int bytes_of_first_cache = 24 << 10;
constexpr int bytes_of_second_cache = 1 << 20;
constexpr int wanted_steps = 16;
constexpr int least_bands = 32;

class TimeTiler {
 public:
  TimeTiler(const Workshop& shop, const Step& loop) : shop_(shop), control_(shop.site.control), loop_(loop) {}

  std::optional<Step> tiled() {
    if (!find_places()) return std::nullopt;
    const Graph graph = shop_.dependences.among(pieces_);
    std::vector<Move> moves;
    moves.reserve(graph.edges.size());
    for (const Graph::Edge& edge : graph.edges)
      moves.push_back({edge.from, edge.to,
                       edge.pairs.apply_domain(places_[edge.from]).apply_range(places_[edge.to]).deltas()});
    for (slope_ = 1; slope_ <= steepest_slope; ++slope_) {
      if (find_insets(moves, 1, low_insets_) && find_insets(moves, -1, high_insets_)) return steps();
    }
    return std::nullopt;
  }

 private:
  // How many steps and rows the dependences of one piece on another go.
  struct Move {
    std::size_t from;
    std::size_t to;
    isl::set distances;
  };

  // How far each piece must keep from one edge of a band, beyond the slope, so that all it needs is inside.
  // These are longest paths, and a cycle that never stops raising them means that the slope is too gentle.
  bool find_insets(const std::vector<Move>& moves, long inwards, std::vector<long>& insets) const {
    std::vector<long> gaps;
    for (const Move& move : moves) {
      const isl::pw_aff gap =
          dimension(move.distances, 1).scale(inwards).sub(dimension(move.distances, 0).scale(slope_));
      const isl::val most = move.distances.max_val(gap.as_aff());
      if (!most.is_int()) return false;
      gaps.push_back(most.num_si());
    }
    insets.assign(pieces_.size(), 0);
    for (std::size_t round = 0; round <= pieces_.size(); ++round) {
      const std::vector<long> before = insets;
      for (std::size_t at = 0; at < moves.size(); ++at)
        insets[moves[at].to] = std::max(insets[moves[at].to], insets[moves[at].from] + gaps[at]);
      if (insets == before) return true;
    }
    return false;
  }

  // Each iteration has its step, and the row that it writes.
  bool find_places() {
    for (const Step& grid : loop_.body) {
      if (grid.kind != Step::Kind::Grid || degree_of(grid.pieces) > 0) return false;
      for (const Piece& piece : grid.pieces) {
        if (piece.pinned.empty() || piece.pinned.front() != loop_.coordinates.front()) return false;
        if (!add_place(*piece.statement)) return false;
      }
    }
    return true;
  }

  bool add_place(const Statement& statement) {
    const auto store = std::ranges::find_if(statement.references, &Reference::writes);
    if (store == statement.references.end() || !store->element.array || !store->is_exact()) return false;
    const auto has_time = [&](const ExprPtr& one) {
      return ir::reads(one, statement.scope.counters.front());
    };
    if (std::ranges::any_of(store->coordinates, has_time)) return false;
    pieces_.push_back(Piece::all_of(statement, shop_.nest.context));
    const isl::set& domain = pieces_.back().instances;
    rows_.push_back(shop_.site.affine.value_of(store->coordinates.front(), statement.scope).value());
    places_.push_back(
        with_coordinate(with_coordinate(to_nothing(domain), dimension(domain, 0)), rows_.back()));
    for (const Reference& reference : statement.references) {
      if (reference.writes && reference.element.array) written_.insert(reference.location);
    }
    return true;
  }

  ExprPtr bytes_of_row() const {
    const ir::Kernel& kernel = shop_.site.kernel;
    ExprPtr total = word(0);
    for (const std::size_t number : written_) {
      const Location& location = shop_.nest.locations[number];
      const ExprPtr array = ir::whole_array(kernel, *location.array);
      ExprPtr bytes = word(info(array->array_type().storage).bytes);
      for (const ExprPtr& pitch : location.pitches.front()) bytes = times(bytes, pitch);
      for (int axis = 1; axis < array->array_type().rank; ++axis)
        bytes = times(bytes, extent_of(kernel, array, axis));
      total = plus(total, bytes);
    }
    return larger(control_.hold(total), word(1));
  }

  ExprPtr quotient(const ExprPtr& dividend, const ExprPtr& divisor) const {
    return control_.hold(ir::apply(Op::Quotient, {dividend, larger(control_.hold(divisor), word(1))}));
  }
  ExprPtr parts_of(const ExprPtr& whole, const ExprPtr& part) const {
    return quotient(plus(whole, minus(part, word(1))), part);
  }

  Interval hull_of(std::size_t coordinate) const {
    isl::set all = isl::set::empty(places_.front().range().space());
    for (std::size_t at = 0; at < pieces_.size(); ++at) {
      const isl::set& domain = pieces_[at].instances;
      all = all.unite(
          with_coordinate(with_coordinate(to_nothing(domain), dimension(domain, 0)), rows_[at]).range());
    }
    return interval_of(shop_.site.kernel, all, coordinate, shop_.nest.context);
  }

  Step steps() const {
    const Interval times_run = hull_of(0);
    const Interval rows = hull_of(1);
    const ExprPtr count = control_.hold(minus(rows.end(), rows.first));
    const ExprPtr row = control_.hold(bytes_of_row());
    const ExprPtr narrowing = word(2 * slope_);
    const ExprPtr roomy = control_.hold(
        smaller(times(narrowing, word(wanted_steps)), quotient(word(bytes_of_second_cache), row)));
    const ExprPtr widest = control_.hold(larger(roomy, quotient(word(bytes_of_first_cache), row)));
    const ExprPtr bands = times(parts_of(parts_of(count, widest), word(least_bands)), word(least_bands));
    const ExprPtr width = parts_of(count, bands);
    const long insets = std::ranges::max(low_insets_) + std::ranges::max(high_insets_);
    const ExprPtr height = quotient(plus(width, word(2 * slope_ - insets)), narrowing);

    const Sizes sizes{shop_.coordinate("time"), control_.variable("width", width),
                      control_.variable("height", height)};
    Step loop{
        .kind = Step::Kind::Loop,
        .coordinates = {sizes.start},
        .values = {{times_run.first, parts_of(minus(times_run.end(), times_run.first), height), height}}};
    for (const bool is_wedge : {false, true}) {
      loop.body.push_back(pass(sizes, is_wedge));
      loop.body.back().values = {{rows.first, plus(parts_of(count, width), word(is_wedge ? 1 : 0)), width}};
    }
    return {.kind = Step::Kind::Choice,
            .body = {loop_},
            .otherwise = {loop},
            .condition = is_less(height, word(2))};
  }

  struct Sizes {
    VariableId start;
    VariableId width;
    VariableId height;
  };

  Step pass(const Sizes& sizes, bool is_wedge) const {
    Step tiles{Step::Kind::Tiles, {shop_.coordinate("row")}};
    for (std::size_t at = 0; at < pieces_.size(); ++at) {
      const isl::set& domain = pieces_[at].instances;
      const isl::pw_aff elapsed = dimension(domain, 0).sub(parameter(domain, sizes.start));
      const isl::pw_aff low = elapsed.scale(slope_).add_constant(low_insets_[at]);
      const isl::pw_aff high = elapsed.scale(slope_).add_constant(high_insets_[at]);
      const isl::pw_aff row = rows_[at].sub(parameter(domain, tiles.coordinates.front()));
      tiles.pieces.push_back(
          pieces_[at]
              .within(elapsed.ge_set(constant(domain, 0)))
              .within(elapsed.lt_set(parameter(domain, sizes.height)))
              .within(row.ge_set(is_wedge ? high.neg() : low))
              .within(row.lt_set(is_wedge ? low : parameter(domain, sizes.width).sub(high))));
    }
    return tiles;
  }

  const Workshop& shop_;
  Control& control_;
  const Step& loop_;
  Pieces pieces_;
  // By piece.
  std::vector<long> low_insets_;
  std::vector<long> high_insets_;
  std::vector<isl::pw_aff> rows_;
  std::vector<isl::map> places_;
  std::set<std::size_t> written_;
  long slope_ = 1;  // How many rows each edge of a band moves in at each step.
};

}  // namespace

void tile_in_time(const Workshop& shop, Step& step) {
  if (step.kind != Step::Kind::Loop || step.span) return;
  const std::optional<Step> tiled = TimeTiler(shop, step).tiled();
  if (!tiled) return;
  step = *tiled;
  shop.techniques.insert(Technique::TimeTiling);
}

}  // namespace percuda::parallel::nests
