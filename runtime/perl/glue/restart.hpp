#pragma once

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

struct Binding;

// Whether perl cannot have changed anything that outlasts this call, however much of it has run.
bool has_left_no_trace(pTHX_ CV* code, const Binding& binding, std::span<SV*> arguments);

// A sub starts in perl. If the call then proves to be long, and has changed nothing that outlasts it, packed
// code can still take it from its start. This keeps what each running call began with.
class Restarts {
 public:
  // The work that is left in a running loop, and the index of its frame.
  struct Forecast {
    I32 frame;
    double work;
  };

  // For the sub that perl has just entered.
  void note(pTHX_ std::span<SV*> arguments);
  // Call it each time that so much more work is done. If it runs a call, it gives the op at which perl goes
  // on. Else it changes nothing, and gives null.
  OP* review(pTHX_ double work, std::span<const Forecast> forecasts);

 private:
  struct Start {
    const PERL_SI* stack = nullptr;  // Null once it has been tried.
    I32 frame = 0;
    std::vector<SV*> arguments;
    std::optional<PL_RANDOM_STATE_TYPE> generator;  // None until perl has seeded it.
    double work = 0;
  };

  static OP* restart(pTHX_ Start& start);

  std::deque<Start> starts_;
  std::size_t running_ = 0;  // Perl puts it back as each call ends.
};

}  // namespace percuda::perl
