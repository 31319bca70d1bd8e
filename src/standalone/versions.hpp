// The gpu engine compiles a kernel for each call as it comes. A standalone file must hold its versions in
// advance, and its launcher chooses among them.

#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "src/schedule/choose.hpp"
#include "src/schedule/collective_plan.hpp"
#include "src/standalone/standalone.hpp"

namespace percuda::standalone {

struct Version {
  std::variant<schedule::Scheduled, schedule::CollectivePlan> form;
  // The sizes of grid that it is for.
  std::uint64_t fewest_cells = 0;
  std::optional<std::uint64_t> too_many_cells;
};

// The first that suits a call is to run, and the last suits any.
using Versions = std::vector<Version>;

struct Repertoire {
  std::vector<ir::Bound> margins;  // If none is negative, the indices of `in_range` are.
  Versions in_range;
  Versions checked;  // Empty if there are no margins.
};

Repertoire choose_versions(const Subject& subject);

}  // namespace percuda::standalone
