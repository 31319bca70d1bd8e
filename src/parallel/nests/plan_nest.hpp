#pragma once

// Whole nests of affine loops, whose statements may be distributed, interchanged, fused, skewed and tiled.
//
// canonical.hpp and nest.hpp make a model of the nest, scheduler.hpp orders its iterations as steps, and
// launches.hpp writes those as control code. No element sees its operations in another order, so no bit
// changes. Errors may come in another order, so after any of them the serial loops run.

#include <optional>
#include <vector>

#include "src/parallel/planning.hpp"

namespace percuda::parallel {

// A nest that has been taken out of the host code, and needs nothing more of that.
class NestDraft {
 public:
  // `as_written` is the plan of its outermost loop alone, if that is parallel.
  static std::optional<NestDraft> of(const Surroundings& around, const ir::Stmt& nest,
                                     std::vector<ir::VariableId> results, const Planned* as_written);

  // Nothing unless it does better than the loops as they are written.
  std::optional<Planned> plan() const;
  // It has the same operands and results, and its offload plans itself when it is asked to.
  Planned deferred() const;

  struct Rival {
    std::size_t axes;
    bool is_simple;
  };

 private:
  Draft draft_;
  std::vector<ir::VariableId> results_;
  std::optional<Rival> rival_;
};

}  // namespace percuda::parallel
