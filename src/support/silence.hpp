#pragma once

namespace percuda {

// What perl takes for a number without a warning, at some place in a program.
struct Silence {
  bool of_undef = false;
  bool of_text = false;  // A string that is no number, or more than one.
};

}  // namespace percuda
