#include "runtime/runner/specialisation.hpp"

#include "runtime/offload/compiled_offloads.hpp"
#include "runtime/runner/inspection.hpp"
#include "src/analysis/races.hpp"
#include "src/analysis/repeatable.hpp"
#include "src/analysis/uses.hpp"

namespace percuda::runtime {
namespace {

// Of preconditions that hold. A call with yet another gets the variant that keeps all its checks.
constexpr std::size_t most_patterns = 64;

}  // namespace

Specialisation::Specialisation(Signature signature, ir::Kernel kernel)
    : signature_(std::move(signature)), kernel_(std::move(kernel)), prints_(ir::prints(kernel_.body)) {}

Specialisation::~Specialisation() = default;

Inspection* Specialisation::inspection() {
  if (has_sought_inspection_) return inspection_.get();
  const std::scoped_lock lock(mutex_);
  if (std::optional<ir::Inspector> inspector = inspection_ ? std::nullopt : ir::make_inspector(kernel_))
    inspection_ = std::make_unique<Inspection>(*this, std::move(*inspector));
  has_sought_inspection_ = true;
  return inspection_.get();
}

const ir::Plan& Specialisation::plan() {
  if (!plan_) plan_ = ir::make_plan(offloads_ ? offloads_->host : kernel_);
  return *plan_;
}

const std::vector<bool>& Specialisation::arrays_to_save(bool is_compiled) {
  const std::scoped_lock lock(mutex_);
  std::optional<std::vector<bool>>& known = is_compiled ? to_save_in_plan_ : to_save_;
  if (!known) known = ir::arrays_to_save(is_compiled ? plan().kernel : kernel_);
  return *known;
}

ir::Work Specialisation::work_of(const Call& call) {
  const std::scoped_lock lock(mutex_);
  return ir::estimate_work(plan().kernel, call.shape);
}

const ir::Plan& Specialisation::plan_for(const Call& call) {
  if (!call.heap) refuse_races(call);
  plan().preconditions.test(call.shape, holds_, scratch_);
  if (!patterns_.contains(holds_)) {
    if (patterns_.size() >= most_patterns) holds_.assign(holds_.size(), false);
    patterns_.insert(holds_);
  }
  return *plan_;
}

// The probe sees only integers and shapes, which a loop of calls mostly repeats.
void Specialisation::refuse_races(const Call& call) {
  scratch_.clear();
  for (const Scalar& input : call.shape.inputs) {
    scratch_.push_back(input && input->is_integer() ? input->as_integer() : 0);
  }
  for (const auto shape : call.shape.shapes) scratch_.insert(scratch_.end(), shape.begin(), shape.end());
  if (scratch_ == probed_values_) return;
  ir::refuse_provable_races(kernel_, call.shape);
  probed_values_ = scratch_;
}

const CompiledGrid& Specialisation::variant_for(const Target& target, const Call& call) {
  const ir::Plan& planned = plan_for(call);
  auto variant = std::ranges::find_if(grid_variants_, [&](const GridVariant& known) {
    return known.target == target && known.holds == holds_;
  });
  if (variant == grid_variants_.end()) {
    variant = grid_variants_.insert(
        variant, {target, holds_, std::make_unique<CompiledGrid>(ir::make_variant(planned, holds_), target)});
  }
  return *variant->kernel;
}

const CompiledGrid& Specialisation::for_gpu(devices::Device& device, const Call& call, bool stoppable) {
  const std::scoped_lock lock(mutex_);
  const CompiledGrid& variant = variant_for({&device, stoppable}, call);
  variant.prepare(call);
  history.has_run_on_gpu = true;
  return variant;
}

const CompiledGrid& Specialisation::for_cpu(const Call& call) {
  const std::scoped_lock lock(mutex_);
  cpu::find_layout(kernel_, call, on_cpu_.layout);
  const CompiledGrid& variant = variant_for(on_cpu_, call);
  variant.prepare(call);
  return variant;
}

const CompiledGrid& Specialisation::unprepared_for_gpu(devices::Device& device, const Call& call,
                                                       bool stoppable) {
  const std::scoped_lock lock(mutex_);
  return variant_for({&device, stoppable}, call);
}

const host::HostKernel& Specialisation::for_host(const Call& call) {
  const std::scoped_lock lock(mutex_);
  if (!offloads_ && signature_.parallel)
    offloads_ = std::make_unique<offload::CompiledOffloads>(kernel_, signature_);
  const ir::Plan& planned = plan_for(call);
  if (const auto known = host_variants_.find(holds_); known != host_variants_.end()) return known->second;
  return host_variants_.try_emplace(holds_, ir::make_variant(planned, holds_)).first->second;
}

}  // namespace percuda::runtime
