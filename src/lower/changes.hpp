#pragma once

#include <optional>
#include <string>

#include "src/lower/load_time.hpp"

namespace percuda {

// Where the code may change the outer variable or the data that it refers to: by its name, or through a copy
// of a reference, a loop's alias, or a sub's arguments. Its initialiser is no change.
std::optional<Span> find_change(const LoadTimeCode& code, const std::string& name,
                                const Definition& variable);

}  // namespace percuda
