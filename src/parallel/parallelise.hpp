#pragma once

// Finds the loops of a plain kernel that can run in parallel. See offload.hpp for what becomes of them.

#include <string>
#include <vector>

#include "src/parallel/offload.hpp"

namespace percuda::parallel {

struct Verdict {
  Span loop;
  bool is_parallel = false;
  std::string reason;
  std::vector<std::string> details;
  bool is_dependence = false;  // If serial. See Refusal.
  bool is_time_loop = false;
  bool is_reordered = false;           // It is the outermost of a nest that is offloaded as a whole.
  std::optional<std::size_t> offload;  // Of that, or of an outermost parallel loop.
};

struct Parallelised {
  ir::Kernel host;
  std::vector<Offload> offloads;
  std::vector<Verdict> verdicts;
  std::vector<Span> step_loops;  // Serial ones, in no parallel loop, around loops that use lists of numbers.
};

// When whole nests are planned. Those that are `Deferred` have no verdicts of their own.
enum class Nests { Planned, Deferred, Ignored };

// The kernel comes straight from typing. If `is_eager`, even the shortest loop is offered.
Parallelised parallelise(ir::Kernel kernel, bool is_eager, Nests nests = Nests::Planned,
                         Assumptions assumed = {});

}  // namespace percuda::parallel
