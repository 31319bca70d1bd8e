#pragma once

// What must be true of the parameters for the nest to need no index check, and to be as its model says.

#include <map>
#include <optional>
#include <vector>

#include "src/parallel/nests/affine.hpp"

namespace percuda::parallel::nests {

// One dimension of an element's place, as the model has it. Both are unset if the data decides it.
struct Coordinate {
  ExprPtr expr;
  std::optional<isl::pw_aff> value;
};

class Guards {
 public:
  Guards(Draft& draft, Control& control, Affine& affine)
      : draft_(draft), control_(control), affine_(affine) {}

  // False if it is beyond the model, and so has to be checked where it is used.
  bool require_in_bounds(const ExprPtr& index, const ExprPtr& length, const Scope& scope);
  void forbid(const isl::set& iterations) { forbidden_.push_back(iterations); }

  // Once all the requirements are known: flat subscripts such as `$i * $w + $j` are delinearised. False if
  // the subscripts of an array do not agree on a pitch.
  bool find_pitches();
  // The outermost first.
  std::vector<ExprPtr> pitches_of(const ExprPtr& length);
  // One more than there are pitches.
  std::vector<Coordinate> coordinates_of(const ExprPtr& index, const ExprPtr& length, const Scope& scope);

  // Writes the tests. False if they cannot pass anywhere in the context.
  bool emit(const isl::set& context);

 private:
  struct Subscript {
    ExprPtr index;
    Scope scope;
  };
  // All the subscripts that one length bounds.
  struct Axis {
    std::vector<Subscript> subscripts;
    std::vector<ir::Polynomial> pitches;  // The innermost first.
  };

  bool find_pitches(Axis& axis, std::vector<ir::Polynomial> flat);
  void grow_lists(const isl::set& context);
  isl::set violations_of(const ir::Polynomial& length, const Axis& axis, const isl::set& context);

  Draft& draft_;
  Control& control_;
  Affine& affine_;
  std::map<ir::Polynomial, Axis> axes_;
  std::vector<isl::set> forbidden_;
};

}  // namespace percuda::parallel::nests
