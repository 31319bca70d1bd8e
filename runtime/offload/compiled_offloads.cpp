#include "runtime/offload/compiled_offloads.hpp"

#include <algorithm>
#include <cstdlib>

#include "src/parallel/outline.hpp"

namespace percuda::offload {
namespace {

std::string_view eagerness() {
  const char* const value = std::getenv("PERCUDA_ALWAYS_PARALLEL");
  return value ? value : "";
}

}  // namespace

bool is_eager() { return eagerness() == "1" || mimics_gpu(); }
bool mimics_gpu() { return eagerness() == "as-gpu"; }

CompiledOffload::CompiledOffload(parallel::Offload plan, const Signature& signature)
    : plan_(std::move(plan)), signature_(signature) {
  for (const parallel::Part& part : plan_.parts) {
    parts_.emplace_back(signature, part.kernel);
    parts_.emplace_back(signature, parallel::with_wide_indices(part.kernel));
  }
}

ir::Work CompiledOffload::work_of(const ir::CallShape& call, std::int64_t size) {
  const std::scoped_lock lock(mutex_);
  if (size != estimated_size_ || !estimated_for_.is(call)) {
    estimate_ = parallel::work_of(plan_, call, size);
    estimated_size_ = size;
    estimated_for_.remember(call);
  }
  return estimate_;
}

std::unique_ptr<interp::Script> CompiledOffload::take_control(const runtime::Interruption& interruption) {
  const std::scoped_lock lock(mutex_);
  return spare_control_ ? std::move(spare_control_)
                        : std::make_unique<interp::Script>(plan_.control, interruption);
}

void CompiledOffload::recycle(std::unique_ptr<interp::Script> control) {
  const std::scoped_lock lock(mutex_);
  spare_control_ = std::move(control);
}

CompiledOffload* CompiledOffload::planned() {
  if (is_planned_) return planned_.get();
  const std::scoped_lock lock(planning_);
  if (std::optional<parallel::Offload> made = is_planned_ ? std::nullopt : plan_.deferred())
    planned_ = std::make_unique<CompiledOffload>(std::move(*made), signature_);
  is_planned_ = true;
  return planned_.get();
}

bool CompiledOffload::revise(const parallel::Assumptions& assumed) {
  const std::scoped_lock lock(planning_);
  if (!plan_.replan || std::ranges::count(tried_, assumed) > 0) return false;
  std::optional<parallel::Offload> made = plan_.replan(assumed);
  tried_.push_back(assumed);
  if (!made || (assumed.has_rectangles != latest().plan_.assumed.has_rectangles && made->image.roots.empty()))
    return false;
  made->has_inner_offload = plan_.has_inner_offload;
  made->needs_serial_errors |= plan_.needs_serial_errors;
  latest_ = revisions_.emplace_back(std::make_unique<CompiledOffload>(std::move(*made), signature_)).get();
  return true;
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
