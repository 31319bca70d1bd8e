#include "runtime/offload/compiled_offloads.hpp"

#include <algorithm>
#include <cstdlib>

#include "runtime/runner/batch.hpp"
#include "src/ir/walk.hpp"
#include "src/parallel/list_requests.hpp"
#include "src/parallel/outline.hpp"
#include "src/parallel/probe.hpp"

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
  return ir::with_longer_cells(estimate_, correction_);
}

bool CompiledOffload::needs_probe(const runtime::Call& launch) {
  constexpr double growth = 4;
  const std::scoped_lock lock(mutex_);
  if (estimate_.guessed_loops == 0 || plan_.as_written || !ir::parallel_loop_of(plan_.parts.back().kernel))
    return false;
  double size = 1;
  for (const runtime::ArrayPtr& array : launch.arrays) size += array ? static_cast<double>(array->size()) : 0;
  if (size < probed_size_ * growth && size * growth > probed_size_) return false;
  probed_size_ = size;
  return true;
}

// A cell that is cut short is taken to be far longer.
double CompiledOffload::probe(runtime::Call launch, double cells, const runtime::Interruption& interruption) {
  constexpr std::int64_t unseen = 8;
  const ir::Kernel& grid = plan_.parts.back().kernel;
  const ir::Work guessed = ir::estimate_work(grid, launch.shape);
  const auto most = static_cast<std::int64_t>(std::clamp(16 * cells, 0x1p16, 0x1p19));
  runtime::copy_written_arrays(launch, grid, grid.arrays.size());
  const auto counts = std::make_shared<runtime::Array>(Storage::I64, runtime::Shape{parallel::probed_cells});
  launch.arrays.push_back(counts);
  launch.shape.shapes.emplace_back(counts->shape());
  try {
    interp::interpret(parallel::probe_of(grid, most), launch, interruption);
  } catch (const Error& error) {
    if (error.diagnostic().code == Code::Internal || error.diagnostic().code == Code::Interrupted) throw;
    return 1;  // The launch itself will fail too.
  }
  double instructions = 0;
  const auto* const first =
      reinterpret_cast<const std::int64_t*>(counts->on_host(runtime::Access::Read).data());
  for (const std::int64_t count : std::span(first, counts->size()))
    instructions += static_cast<double>(count > most ? unseen * count : count);
  const std::scoped_lock lock(mutex_);
  const double before = std::exchange(correction_, instructions / parallel::probed_cells * guessed.cells /
                                                       std::max(guessed.instructions, 1.0));
  return correction_ / before;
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
  keepers = parallel::add_list_requests(made);
  host = std::move(made.host);
  for (parallel::Offload& plan : made.offloads) {
    most_places = std::max({most_places, plan.operands, plan.results});
    offloads.emplace_back(std::move(plan), signature);
  }
}

}  // namespace percuda::offload
