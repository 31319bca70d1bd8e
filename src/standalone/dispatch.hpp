// What the runner and the gpu engine do for a call, as C++ for one signature.

#pragma once

#include <string>

#include "src/standalone/interface.hpp"
#include "src/standalone/versions.hpp"

namespace percuda::standalone {

struct Dispatch {
  std::string kernels;   // Each version's function.
  std::string messages;  // Their errors. Empty if none can fail.
  std::string body;      // Checks the arguments, chooses a version, and puts it on the stream.
};

// The body has the launchers' parameters, and a pc::Call by the name of `call`.
Dispatch print_dispatch(const Subject& subject, const Repertoire& repertoire, Interface& interface,
                        const std::string& call);

}  // namespace percuda::standalone
