#include "src/passes/pipeline.hpp"

#include <functional>
#include <initializer_list>
#include <string_view>

#include "src/ir/verify.hpp"
#include "src/passes/borrow_lists.hpp"
#include "src/passes/bound_fractions.hpp"
#include "src/passes/drop_repeated_checks.hpp"
#include "src/passes/expand_private_updates.hpp"
#include "src/passes/fetch_arrays.hpp"
#include "src/passes/fold_ranges.hpp"
#include "src/passes/forward_values.hpp"
#include "src/passes/guard_inner_loops.hpp"
#include "src/passes/join_exits.hpp"
#include "src/passes/multiply_squares.hpp"
#include "src/passes/narrow_integers.hpp"
#include "src/passes/prune.hpp"

namespace percuda::ir {
namespace {

struct Pass {
  std::string_view name;
  std::function<void(Kernel&)> run;
};

void run_passes(Kernel& kernel, std::initializer_list<Pass> passes) {
  for (const Pass& pass : passes) {
    pass.run(kernel);
    verify(kernel, pass.name);
  }
}

}  // namespace

Plan make_plan(Kernel kernel) {
  Preconditions preconditions;
  run_passes(kernel, {
                         {"multiply_squares", multiply_squares},
                         {"expand_private_updates", expand_private_updates},
                         {"fold_ranges", fold_ranges},
                         {"bound_fractions", bound_fractions},
                         // With the overflow checks gone, `$x + 1` goes back into the test that bounds it.
                         {"prune", prune},
                         {"forward_values", forward_values},
                         {"drop_repeated_checks", drop_repeated_checks},
                         {"hoist_checks", [&](Kernel& ranged) { preconditions = hoist_checks(ranged); }},
                     });
  return {std::move(kernel), std::move(preconditions)};
}

Kernel make_variant(const Plan& plan, const std::vector<bool>& holds, Audience audience) {
  Kernel kernel = plan.kernel;
  // Nothing is tested before a sub is called.
  for (Kernel& sub : kernel.subs) {
    const Plan inner = make_plan(std::move(sub));
    sub = make_variant(inner, std::vector<bool>(inner.preconditions.margins.size(), false), audience);
  }
  run_passes(kernel,
             {
                 {"resolve_assumptions", [&](Kernel& planned) { resolve_assumptions(planned, holds); }},
                 // Elements that surely exist are surely defined.
                 {"fold_ranges", fold_ranges},
                 {"bound_fractions", bound_fractions},
                 {"prune", prune},
                 {"forward_values", forward_values},
                 {"join_exits", join_exits},
                 // After the passes that move reads of variables.
                 {"borrow_lists", borrow_lists},
                 {"guard_inner_loops", audience == Audience::People ? [](Kernel&) {} : guard_inner_loops},
                 {"prune", prune},
                 {"fetch_arrays", fetch_arrays},
                 // Last, because ranges are folded on the understanding that a type is an overflow limit.
                 {"narrow_integers", narrow_integers},
             });
  return kernel;
}

}  // namespace percuda::ir
