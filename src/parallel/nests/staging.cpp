#include "src/parallel/nests/staging.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "src/ir/block.hpp"
#include "src/parallel/nests/expressions.hpp"
#include "src/parallel/nests/storage.hpp"

namespace percuda::parallel::nests {
namespace {

// References that may touch the same elements, and so must share a copy.
struct Footprint {
  std::size_t location;
  isl::set elements;
  isl::set written;
  std::vector<std::pair<Statement*, Reference*>> references;
  bool is_exact;
};

class Stager {
 public:
  Stager(const Site& site, Nest& nest, Step& teams, std::deque<Statement>& made)
      : site_(site), nest_(nest), teams_(teams), made_(made) {}

  void run() && {
    for (const Piece& piece : teams_.pieces) note(piece);
    Steps before;
    Steps after;
    for (const Footprint& footprint : footprints_) {
      const std::optional<Location> copy = footprint.is_exact ? place_for(footprint) : std::nullopt;
      if (!copy) continue;
      const Location original = nest_.locations[footprint.location];
      nest_.locations.push_back(*copy);
      for (const auto& [statement, reference] : footprint.references)
        statement->redirect(*reference, nest_.locations.size() - 1,
                            copy->element_at(site_.kernel, reference->coordinates));
      before.push_back(copying(footprint.elements, original, *copy));
      if (!footprint.written.is_empty()) after.push_back(copying(footprint.written, *copy, original));
    }
    if (!before.empty()) before.back().needs_barrier = true;
    for_each_step(teams_.body, [&](Step& step) {
      for (Piece& piece : step.pieces) piece.statement = own_.at(piece.statement);
    });
    teams_.body.insert(teams_.body.begin(), before.begin(), before.end());
    teams_.body.insert(teams_.body.end(), after.begin(), after.end());
  }

 private:
  void note(const Piece& piece) {
    Statement*& own = own_[piece.statement];
    if (!own) own = &made_.emplace_back(*piece.statement);
    for (Reference& reference : own->references) {
      if (!reference.element.array) continue;
      const isl::set elements = piece.instances.apply(reference.elements);
      Footprint added{reference.location,
                      elements,
                      reference.writes ? elements : isl::set::empty(elements.space()),
                      {{own, &reference}},
                      reference.is_exact() && !reference.coordinates.empty()};
      while (absorb_one(added)) {
      }
      footprints_.push_back(added);
    }
  }

  bool absorb_one(Footprint& into) {
    const auto other = std::ranges::find_if(footprints_, [&](const Footprint& known) {
      return known.location == into.location &&
             (std::ranges::find_first_of(known.references, into.references) != known.references.end() ||
              !known.elements.is_disjoint(into.elements));
    });
    if (other == footprints_.end()) return false;
    into.elements = into.elements.unite(other->elements).coalesce();
    into.written = into.written.unite(other->written).coalesce();
    into.is_exact &= other->is_exact;
    for (const auto& reference : other->references) {
      if (std::ranges::count(into.references, reference) == 0) into.references.push_back(reference);
    }
    footprints_.erase(other);
    return true;
  }

  std::optional<Location> place_for(const Footprint& footprint) {
    const isl::fixed_box box = footprint.elements.simple_fixed_box_hull();
    if (!box.is_valid()) return std::nullopt;
    const ir::Array original = site_.kernel[*nest_.locations[footprint.location].array];
    Location copy;
    std::vector<std::int64_t> shape;
    for (int at = 0; at < static_cast<int>(footprint.elements.tuple_dim()); ++at) {
      shape.push_back(std::min<std::int64_t>(box.size().at(at).num_si(), ir::most_shared_bytes));
      copy.origin.push_back(value_of(site_.kernel, box.offset().at(at).ceil(), nest_.context));
      copy.pitches.emplace_back();
    }
    // With an odd length, a column is spread over the banks.
    if (shape.size() > 1) shape.back() |= 1;
    const std::int64_t bytes =
        shape.size() > 3 ? ir::most_shared_bytes : ir::padded_bytes(original.storage, shape);
    if (bytes >= bytes_left_) return std::nullopt;
    bytes_left_ -= bytes;
    copy.array = site_.draft.add_array(original.name, original.storage, static_cast<int>(shape.size()));
    site_.kernel[*copy.array].role = ir::Array::Role::Shared;
    site_.kernel[*copy.array].shape = shape;
    return copy;
  }

  Step copying(const isl::set& elements, const Location& from, const Location& to) {
    made_.push_back(
        copy_statement(site_, elements, from, to, teams_.pieces.front().statement->code.front().span));
    Step grid = grid_over(site_, made_.back(), nest_.context);
    grid.needs_barrier = false;
    return grid;
  }

  const Site& site_;
  Nest& nest_;
  Step& teams_;
  std::deque<Statement>& made_;
  std::map<const Statement*, Statement*> own_;  // The copy of each that this step has.
  std::vector<Footprint> footprints_;
  std::int64_t bytes_left_ = ir::most_shared_bytes - 1024;
};

}  // namespace

void stage_in_shared_memory(const Site& site, Nest& nest, Step& teams, std::deque<Statement>& made) {
  Stager(site, nest, teams, made).run();
}

}  // namespace percuda::parallel::nests
