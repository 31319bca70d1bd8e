#pragma once

// The ways in which a new value may come of an old one, and the work still be shared out.

#include <functional>
#include <optional>
#include <vector>

#include "src/parallel/effects.hpp"

namespace percuda::parallel {

// Whether an expression depends on the old value.
using Depends = std::function<bool(const ir::Expr&)>;

// One `+ term`, `* term`, `^ term` or the like.
struct Step {
  Op op;
  ExprPtr term;

  Combiner combiner() const;
  bool can_mix_with(const Step& other) const;
};

// The steps from the variable to the value, in order. Nothing if there is more to it.
std::optional<std::vector<Step>> steps_from(VariableId variable, const ExprPtr& value,
                                            const Depends& depends);

// `$best = $key if $key > $best`, or `$place = $i if $v[$i] > $v[$place]`, however it is spelt.
struct Extreme {
  Combiner order;
  bool takes_ties;
  bool takes_nan;   // It takes a key that has no order, as `max` does.
  bool is_rounded;  // Integers are compared as fractions.
  ExprPtr comparison;
  bool takes_if;      // The truth of the comparison for a better key.
  ExprPtr held_key;   // In terms of the variable. Null if that is the key itself.
  ExprPtr value;      // What the variable gets.
  ExprPtr condition;  // What else must hold for that.
};

std::optional<Extreme> as_extreme(VariableId variable, const ExprPtr& effect, const Depends& depends);

// What must hold of a key for its order among the others not to matter, or null.
ExprPtr is_orderly(const Extreme& extreme, const ExprPtr& key);

std::string noun_for(Combiner combiner);

}  // namespace percuda::parallel
