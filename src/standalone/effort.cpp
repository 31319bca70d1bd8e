#include "src/standalone/effort.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "src/ir/walk.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::standalone {
namespace {

// Of the loops that the statement puts around its blocks.
std::vector<Int128> most_iterations_of(const ir::Stmt& stmt) {
  if (stmt.as<ir::Loop>()) return {INT64_MAX};
  if (const auto* counted = stmt.as<ir::For>())
    return {counted->end->range.greatest - counted->begin->range.least};
  std::vector<Int128> extents;
  if (const auto* grid = stmt.as<ir::Parallel>()) {
    for (const ir::Parallel::Axis& axis : grid->axes) extents.push_back(axis.extent->range.greatest);
  }
  return extents;
}

Effort repeated(Effort effort, const ir::Stmt& stmt) {
  constexpr Int128 most_known_iterations = 1 << 20;
  for (const Int128 iterations : most_iterations_of(stmt)) {
    if (iterations > most_known_iterations) {
      ++effort.long_loops;
    } else {
      effort.operations *= static_cast<double>(std::max<Int128>(iterations, 1));
    }
  }
  return effort;
}

}  // namespace

void Effort::add(Effort other) {
  if (other.long_loops == long_loops) operations += other.operations;
  if (other.long_loops > long_loops) *this = other;
}

std::string Effort::as_arguments() const {
  return fmt::format("/*operations=*/{}, /*long_loops=*/{}", std::ceil(operations), long_loops);
}

Effort effort_of(const ir::Block& block) {
  Effort effort;
  for (const ir::Stmt& stmt : block) {
    bool is_simple = true;
    ir::for_each_block(stmt, [&](const ir::Block& inner) {
      effort.add(repeated(effort_of(inner), stmt));
      is_simple = stmt.as<ir::Update>() != nullptr;
    });
    if (is_simple) effort.add({0, 1.0 + schedule::weight_of({&stmt, 1})});
  }
  return effort;
}

Effort effort_of_cell(const Repertoire& repertoire) {
  const ir::Plan& plan = repertoire.plan;
  const ir::Kernel in_range =
      ir::make_variant(plan, std::vector<bool>(plan.preconditions.margins.size(), true));
  return effort_of(schedule::grid_of(in_range).body);
}

}  // namespace percuda::standalone
