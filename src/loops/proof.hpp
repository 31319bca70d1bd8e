#pragma once

#include "src/loops/plan.hpp"
#include "src/loops/samples.hpp"

namespace percuda::loops {

struct Verdict {
  std::optional<Plan> plan;  // Nothing if the loop stays serial.
  std::string reason;
  std::vector<std::string> details;
  std::vector<Span> collapsed;  // The loops inside it that are axes of its grid.
};

// `live` may be read after the loop.
Verdict prove(const Stmt& loop, const Variables& live, Names& names, const Sampler& sampler);

// Two loops as one grid, if each cell of the second needs only its own cell of the first. `between` are the
// statements between them.
std::optional<Plan> fuse(const Plan& first, const Block& between, const Plan& second, Names& names,
                         const Sampler& sampler);

// A serial loop and the parallel loops in it as one kernel. `plan_of` gives null for a serial loop.
std::optional<Plan> plan_time_loop(const Stmt& loop, const Variables& live,
                                   const std::function<const Plan*(const Stmt&)>& plan_of, Names& names,
                                   const Sampler& sampler);

}  // namespace percuda::loops
