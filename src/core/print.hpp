#pragma once

#include <string>

#include "src/core/core.hpp"

namespace percuda::core {

// For people: a statement on each line. A variable has its number after its name.
std::string to_string(const Kernel& kernel);

}  // namespace percuda::core
