#pragma once

// A marked sub starts in perl. If the call then proves to be long, and has changed nothing that outlasts it,
// packed code can still take it from its start.

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

// What such a call began with.
struct CallStart {
  bool is_running = false;
  std::vector<SV*> arguments;
  std::optional<PL_RANDOM_STATE_TYPE> generator;  // None until perl has seeded it.
  double work = 0;

  // Call it in the sub's own scope.
  void note(pTHX_ std::span<SV*> given);
};

// For the marked sub whose frame is at that index of the context stack. It runs the call, and gives the op at
// which perl goes on; or else it changes nothing, and gives null.
OP* restart_packed(pTHX_ I32 frame);

}  // namespace percuda::perl
