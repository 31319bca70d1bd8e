#pragma once

#include <string>
#include <vector>

#include "src/standalone/standalone.hpp"

namespace percuda::standalone {

// A scalar without a type is a double. As the end of a loop or as a subscript, that costs checks and keeps
// nests from being reordered, which a call from Perl with an integer would not.
void warn_of_fractional_sizes(const Subject& subject, std::vector<std::string>& warnings);

}  // namespace percuda::standalone
