#pragma once

#include "src/standalone/interface.hpp"

namespace percuda::standalone {

Launcher launcher_of_grid(const Subject& subject, Interface& interface);

}  // namespace percuda::standalone
