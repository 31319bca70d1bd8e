// A plain kernel's serial code runs on the host, and tries each parallel loop on the GPU, as under the
// runtime.

#pragma once

#include "src/standalone/interface.hpp"

namespace percuda::standalone {

// It adds the kernel's results to the interface.
Launcher launcher_of_plain(const Subject& subject, Interface& interface);

}  // namespace percuda::standalone
