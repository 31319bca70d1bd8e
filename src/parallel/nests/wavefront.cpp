#include "src/parallel/nests/wavefront.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace percuda::parallel::nests {
namespace {

constexpr std::size_t longest_band = 3;
constexpr long greatest_skew = 4;

// A factor for each of the outer counters.
using Form = std::vector<long>;
using Band = std::vector<Form>;
using Sides = std::vector<long>;

isl::pw_aff value_in(const isl::set& like, const Form& form) {
  isl::pw_aff sum = constant(like, 0);
  for (std::size_t at = 0; at < form.size(); ++at) sum = sum.add(dimension(like, at).scale(form[at]));
  return sum;
}

Form plus_multiple(Form form, const Form& other, long factor) {
  for (std::size_t at = 0; at < form.size(); ++at) form[at] += factor * other[at];
  return form;
}

// The counter plus multiples of the band so far, the smallest first.
Band skews_of(std::size_t counter, std::size_t shared, const Band& band) {
  Band forms{Form(shared)};
  forms.front()[counter] = 1;
  for (const Form& member : band) {
    for (const Form& form : std::exchange(forms, {})) {
      for (long factor = 0; factor <= greatest_skew; ++factor)
        forms.push_back(plus_multiple(form, member, factor));
    }
  }
  std::ranges::stable_sort(forms, {}, [](const Form& form) { return std::reduce(form.begin(), form.end()); });
  return forms;
}

Band permutable_band(const Graph& graph) {
  const Piece& first = graph.pieces.front();
  std::size_t shared = first.statement->depth();
  for (const Piece& piece : graph.pieces)
    shared = std::min(shared, piece.statement->loops_shared_with(*first.statement));
  std::optional<isl::set> distances;
  for (const Graph::Edge& edge : graph.edges) {
    const isl::set more = distances_in(edge.pairs, shared);
    distances = distances ? distances->unite(more).coalesce() : more;
  }
  Band band;
  for (const std::size_t counter : first.long_counters()) {
    if (!distances || counter >= shared || band.size() == longest_band) break;
    const Band forms = skews_of(counter, shared, band);
    const auto found = std::ranges::find_if(forms, [&](const Form& form) {
      return distances->is_disjoint(value_in(*distances, form).lt_set(constant(*distances, 0)));
    });
    if (found == forms.end()) break;
    band.push_back(*found);
  }
  return band;
}

// A team has a thread for each cell of a tile's face, and goes through the last side step by step.
Sides sides_for_team(const Band& band) { return band.size() == 2 ? Sides{256, 64} : Sides{8, 32, 32}; }

// A tile has some thousands of iterations. Short rows let a core start on one before the chain of the last
// has ended.
Sides sides_for_core(const Band& band, std::size_t loops_in_cell) {
  return loops_in_cell > 0 ? Sides(band.size(), 16) : band.size() == 2 ? Sides{64, 128} : Sides{8, 32, 16};
}

class Wavefront {
 public:
  Wavefront(const Workshop& shop, const Pieces& pieces) : shop_(shop), pieces_(pieces) {}

  // A loop over the diagonals, around a step of that kind over the tiles on one.
  Step of_tiles(const Band& band, const Sides& sides, Step::Kind kind) const {
    const VariableId diagonal = shop_.coordinate("diagonal");
    Step tiles{kind};
    while (tiles.coordinates.size() + 1 < band.size()) tiles.coordinates.push_back(shop_.coordinate("tile"));
    Step loop{Step::Kind::Loop, {diagonal}};
    for (Piece piece : pieces_) {
      isl::pw_aff rest = parameter(piece.instances, diagonal);
      for (std::size_t at = 0; at < band.size(); ++at) {
        const isl::pw_aff tile =
            at + 1 < band.size() ? parameter(piece.instances, tiles.coordinates[at]) : rest;
        const isl::pw_aff within = value_in(piece.instances, band[at]).sub(tile.scale(sides[at]));
        piece = piece.within(within.ge_set(constant(piece.instances, 0)))
                    .within(within.lt_set(constant(piece.instances, sides[at])));
        rest = rest.sub(tile);
      }
      tiles.pieces.push_back(piece);
      for (const VariableId tile : tiles.coordinates)
        piece.instances = for_any_value_of(piece.instances, tile);
      loop.pieces.push_back(piece);
    }
    loop.body = {tiles};
    return loop;
  }

  // With the sum of the band as its last member, the threads of a tile take the same number of steps.
  Step of_teams(const Band& band) const {
    Band slanted = band;
    for (std::size_t at = 0; at + 1 < band.size(); ++at)
      slanted.back() = plus_multiple(slanted.back(), band[at], 1);
    Step loop = of_tiles(slanted, sides_for_team(band), Step::Kind::Teams);
    Step& teams = loop.body.front();
    teams.body = {Wavefront(shop_, teams.pieces).of_cells(band)};
    return loop;
  }

  Step of_cells(const Band& band) const { return of_tiles(band, Sides(band.size(), 1), Step::Kind::Grid); }

 private:
  const Workshop& shop_;
  const Pieces& pieces_;
};

}  // namespace

Steps as_wavefront(const Workshop& shop, const Graph& graph, std::size_t span_to_beat) {
  const Band band = permutable_band(graph);
  const std::size_t loops_in_cell = degree_of(graph.pieces) - band.size();
  if (band.size() < 2 || 1 + loops_in_cell >= span_to_beat) return {};
  shop.techniques.insert(Technique::Wavefront);
  const Wavefront front(shop, graph.pieces);
  return {{.kind = Step::Kind::Choice,
           .body = {loops_in_cell > 0 ? front.of_cells(band) : front.of_teams(band)},
           .otherwise = {front.of_tiles(band, sides_for_core(band, loops_in_cell), Step::Kind::Tiles)},
           .span = 1 + loops_in_cell}};
}

}  // namespace percuda::parallel::nests
