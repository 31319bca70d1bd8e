#pragma once

#include <span>
#include <string>

#include "src/driver/explanation.hpp"

namespace percuda::runtime {

// A file's text from some line on.
struct PerlText {
  std::string file;
  int first_line = 1;
  std::string text;
};

// Each loop nest as it was written, with a verdict under the first line of each loop, and then the copies.
// A loop that is in none of the texts is shown by its first line.
std::string explanation_text(const Explanation& explanation, std::span<const PerlText> texts);

}  // namespace percuda::runtime
