#include "src/specialise/widening.hpp"

#include <algorithm>
#include <utility>

namespace percuda {
namespace {

// Each place costs a compile and a run, so after these all are widened at once.
constexpr std::size_t most_widened_places = 6;

}  // namespace

bool Widening::learn_from(const Diagnostic& error) {
  const Location where = error.location.value_or(Location{});
  const Place place{where.line, where.column, where.width};
  switch (error.guess) {
    case Guess::None:
    case Guess::FitsPrivateArray:
    case Guess::RecursionIsShallow:
    case Guess::CopyWillDo: return false;
    case Guess::NeedsNoSpelling: return !std::exchange(spells_numbers_, true);
    case Guess::NeedsNoCoercion: return !std::exchange(coerces_, true);
    case Guess::DoubleIsExact: return !std::exchange(boxes_fractions_, true);
    case Guess::IntegerFits: break;
  }
  if (boxes_integers_) return false;
  if (places_.size() < most_widened_places && std::ranges::count(places_, place) == 0) {
    places_.push_back(place);
  } else {
    boxes_integers_ = true;
  }
  return true;
}

bool Widening::boxes(Span place) const { return boxes_integers_ || has(places_, place); }

bool Widening::has(const std::vector<Place>& places, Span place) {
  if (places.empty() || std::ranges::count(places, place.line(), &Place::line) == 0) return false;
  const std::optional<Location> where = locate(place);
  return where && std::ranges::count(places, Place{where->line, where->column, where->width}) > 0;
}

}  // namespace percuda
