// The gpu engine compiles a kernel for each call as it comes. A standalone file must hold its versions in
// advance, and its launcher chooses among them.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "src/passes/inspector.hpp"
#include "src/passes/pipeline.hpp"
#include "src/schedule/choose.hpp"
#include "src/schedule/collective_plan.hpp"

namespace percuda::standalone {

// A grid whose cells only add neighbouring elements to a total, in perl's order. It needs no log of terms.
struct DirectSum {
  ir::Kernel kernel;
  schedule::Place first_term;
  schedule::Place total;
  bool is_single;
  // The terms are neighbours if the two of each pair are equal.
  std::vector<std::pair<schedule::Polynomial, schedule::Polynomial>> strides_and_pitches;
};

struct Version {
  std::variant<schedule::Scheduled, schedule::CollectivePlan, DirectSum> form;
  // The sizes of grid that it is for.
  std::uint64_t fewest_cells = 0;
  std::optional<std::uint64_t> too_many_cells;
};

// The first that suits a call is to run, and the last suits any.
using Versions = std::vector<Version>;

// What must be found out about a call before any version may run.
struct Inspection {
  ir::Inspector inspector;              // Its kernel is ready to print, and cannot fail.
  std::vector<ir::ArrayId> kept_apart;  // Cells add fractions to these, and must not share an element.
};

struct Repertoire {
  ir::Plan plan;
  std::vector<ir::Bound> margins;  // If none is negative, the indices of `in_range` are.
  Versions in_range;
  Versions checked;  // Empty if there are no margins.
  std::optional<Inspection> inspection;

  std::size_t bytes_of_board() const;
};

// Why a standalone file could not give perl's answer for a grid.
struct Obstacle {
  Span span;
  std::string construct;
  std::string way_round;
};

// Of a typed grid or a time loop. `typical` may be null.
std::variant<Repertoire, Obstacle> choose_versions(const ir::Kernel& kernel, const ir::CallShape* typical);

}  // namespace percuda::standalone
