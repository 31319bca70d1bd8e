#pragma once

// Decides whether two trips can touch one element. It works on numbers and not on formulas, so the same code
// gives a verdict from sample values when compiling, and the proof from the real ones before each launch.

#include <cstdint>

#include "src/loops/footprint.hpp"
#include "src/loops/values.hpp"

namespace percuda::loops {

struct Interval {
  Int128 least = 0;
  Int128 greatest = 0;
};

struct Conflict {
  const Touch* write;
  const Touch* other;
  std::size_t level;
  bool is_regular;  // Their subscripts go in even steps.
};

class Geometry {
 public:
  Geometry(const Footprint& footprint, Values& values);

  // Two touches of the array that may meet in different trips of a parallel level.
  std::optional<Conflict> find_conflict(VariableId array) const;
  // Nothing unless the subscript goes in even steps.
  std::optional<Interval> reach_of(const ExprPtr& subscript) const;
  // How many trips the level makes at most, if that is known.
  std::optional<Int128> trips_of(std::size_t level) const { return trips_[level]; }
  bool never_happens(const Touch& touch) const;
  // Roughly, how often the level's body runs in all; and how much is done inside the level, or else in all.
  double runs_of(std::optional<std::size_t> level) const;
  double operations(std::optional<std::size_t> inside = std::nullopt) const;

 private:
  // A constant, plus a factor times the number of each level's trip.
  struct Affine {
    Int128 constant = 0;
    std::vector<Int128> factors;
  };

  void measure(std::size_t level);
  std::optional<Affine> affine(const ExprPtr& expr) const;
  std::optional<Affine> combined(const Expr& expr) const;
  bool varies(const Expr& expr) const;
  std::optional<Interval> reach_of(const Affine& value) const;
  bool keeps_apart(const Affine& one, const Affine& other, std::size_t level) const;
  std::optional<Conflict> conflict_of(const Touch& write, const Touch& other) const;

  // A counter whose loop starts later on each trip of an outer one stays lower than its parts suggest.
  struct Cap {
    Affine counter;
    Interval reach;
  };

  const Footprint& footprint_;
  Values& values_;
  std::vector<std::optional<Int128>> trips_;
  std::map<std::size_t, Cap> caps_;
  mutable std::map<ExprPtr, std::optional<Affine>> known_;
};

}  // namespace percuda::loops
