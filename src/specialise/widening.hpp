#pragma once

#include <vector>

#include "src/support/diagnostic.hpp"

namespace percuda {

// The guesses that have failed for a kernel, and so are no longer made. It only grows.
class Widening {
 public:
  // Gives up the guess that the error is the failure of. False if there is none left to give up.
  bool learn_from(const Diagnostic& error);

  // Whether the integer operation at this place works on boxed numbers.
  bool boxes(Span place) const;
  // Whether every number that may be a double is boxed.
  bool boxes_fractions() const { return boxes_fractions_; }
  // Whether undef and any string may be used as a number, where perl does not warn of that.
  bool coerces() const { return coerces_; }
  // Whether a number that is read as a string is first made into one.
  bool spells_numbers() const { return spells_numbers_; }

  bool operator==(const Widening&) const = default;

 private:
  struct Place {
    int line;
    int column;
    int width;
    bool operator==(const Place&) const = default;
  };

  static bool has(const std::vector<Place>& places, Span place);

  std::vector<Place> places_;
  bool boxes_integers_ = false;
  bool boxes_fractions_ = false;
  bool coerces_ = false;
  bool spells_numbers_ = false;
};

}  // namespace percuda
