#pragma once

// From statements of the host code to an offload.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "src/parallel/drafting.hpp"

namespace percuda::parallel {

struct Planned {
  Offload offload;
  std::vector<ir::ExprPtr> operands;    // The host's expressions.
  std::vector<ir::VariableId> results;  // The host's variables.
  // A result that is an array comes back as a place among these.
  std::map<ir::VariableId, std::vector<ir::ExprPtr>> choices;
  // If so, two more results say whether the loop is finished, and how many iterations are done.
  bool may_stop_early = false;
  std::optional<ir::LabelId> exit;

  bool can_fuse = false;
  bool is_simple = false;
  bool has_inner_loops = false;
  std::vector<std::string> notes;
  std::vector<std::string> tests;
  std::vector<Span> collapsed;
};

// `results` are the variables that the statements set, and that may be read afterwards.
OrRefusal<Planned> plan_parallel_loop(const Surroundings& around, const ir::Stmt& loop,
                                      std::vector<ir::VariableId> results);
struct HostFacts {
  ir::Kernel kernel;
  std::vector<ir::Range> ranges;
};
// Lets the runtime have that loop planned again, on other assumptions.
void allow_replanning(Planned& planned, std::shared_ptr<const HostFacts> host,
                      std::vector<ir::Assign> definitions, ir::Stmt loop);

// Neighbouring loops as one grid, if their ranges agree and each cell needs only its own cell of those
// before.
std::optional<Planned> plan_fusion(const Surroundings& around, ir::Block loops,
                                   std::vector<ir::VariableId> results);
// A serial loop around parallel ones, as one kernel for a GPU. All of `parallel_loops` must be so in it too.
std::optional<Planned> plan_time_loop(const Surroundings& around, const ir::Stmt& loop,
                                      std::vector<ir::VariableId> results,
                                      const std::vector<Span>& parallel_loops);

// Completes a plan whose draft has its control code.
OrRefusal<Planned> finish_plan(Planned planned, Draft draft, ir::Block sketch);
// The variables that the draft passes back.
ir::VariableSet passed_by(const Draft& draft);

}  // namespace percuda::parallel
