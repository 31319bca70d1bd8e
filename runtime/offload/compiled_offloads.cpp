#include "runtime/offload/compiled_offloads.hpp"

#include <algorithm>
#include <cstdlib>

#include "src/ir/walk.hpp"
#include "src/parallel/outline.hpp"

namespace percuda::offload {
namespace {

bool may_launch_several(const ir::Block& control) {
  int launches = 0;
  const auto count = [&](const ir::Stmt& stmt) {
    launches += stmt.as<ir::Perform>() && stmt.as<ir::Perform>()->routine == ir::Routine::Launch ? 1 : 0;
  };
  ir::for_each_stmt(control, [&](const ir::Stmt& stmt) {
    count(stmt);
    if (const auto* loop = stmt.as<ir::For>()) ir::for_each_stmt(loop->body, count);
    if (const auto* loop = stmt.as<ir::Loop>()) ir::for_each_stmt(loop->body, count);
  });
  return launches > 1;
}

std::string_view eagerness() {
  const char* const value = std::getenv("PERCUDA_ALWAYS_PARALLEL");
  return value ? value : "";
}

}  // namespace

bool is_eager() { return eagerness() == "1" || mimics_gpu(); }
bool mimics_gpu() { return eagerness() == "as-gpu"; }

CompiledOffload::CompiledOffload(parallel::Offload plan, const Signature& signature)
    : plan_(std::move(plan)),
      may_run_ahead_(plan_.needs_serial_errors && may_launch_several(plan_.control.body)),
      signature_(signature) {
  for (const parallel::Part& part : plan_.parts) {
    parts_.emplace_back(signature, part.kernel);
    parts_.emplace_back(signature, parallel::with_wide_indices(part.kernel));
  }
}

CompiledOffload* CompiledOffload::planned() {
  if (is_planned_) return planned_.get();
  const std::scoped_lock lock(planning_);
  if (std::optional<parallel::Offload> made = is_planned_ ? std::nullopt : plan_.deferred())
    planned_ = std::make_unique<CompiledOffload>(std::move(*made), signature_);
  is_planned_ = true;
  return planned_.get();
}

CompiledOffloads::CompiledOffloads(const ir::Kernel& kernel, const Signature& signature)
    : is_eager(offload::is_eager()) {
  parallel::Parallelised made = parallel::parallelise(kernel, is_eager, parallel::Nests::Deferred);
  host = std::move(made.host);
  for (parallel::Offload& plan : made.offloads) {
    most_places = std::max({most_places, plan.operands, plan.results});
    offloads.emplace_back(std::move(plan), signature);
  }
}

}  // namespace percuda::offload
