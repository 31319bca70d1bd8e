#include "runtime/runner/specialisation.hpp"

#include "src/analysis/races.hpp"
#include "src/ir/walk.hpp"

namespace percuda::runtime {
namespace {

// Of preconditions that hold. A call with yet another gets the variant that keeps all its checks.
constexpr std::size_t most_patterns = 64;

}  // namespace

Specialisation::Specialisation(Signature signature, ir::Kernel kernel)
    : signature_(std::move(signature)), kernel_(std::move(kernel)) {
  ir::for_each_stmt(kernel_.body, [&](const ir::Stmt& stmt) { prints_ |= stmt.as<ir::Print>() != nullptr; });
}

const ir::Plan& Specialisation::plan_for(const Call& call) {
  if (!call.heap) refuse_races(call);
  if (!plan_) plan_ = ir::make_plan(kernel_);
  plan_->preconditions.test(call.shape, holds_, scratch_);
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

gpu::GpuKernel& Specialisation::for_gpu(cuda::Device& device, const Call& call, bool stoppable) {
  const std::scoped_lock lock(mutex_);
  const ir::Plan& planned = plan_for(call);
  for (const GpuVariant& variant : gpu_variants_) {
    if (variant.device == &device && variant.stoppable == stoppable && variant.holds == holds_) {
      variant.kernel->prepare(call);
      return *variant.kernel;
    }
  }
  gpu_variants_.push_back(
      {&device, stoppable, holds_,
       std::make_unique<gpu::GpuKernel>(device, ir::make_variant(planned, holds_), stoppable)});
  gpu_variants_.back().kernel->prepare(call);
  has_run_on_gpu_ = true;
  return *gpu_variants_.back().kernel;
}

const cpu::CpuKernel& Specialisation::for_cpu(const Call& call) {
  const std::scoped_lock lock(mutex_);
  const ir::Plan& planned = plan_for(call);
  cpu::find_layout(kernel_, call, layout_);
  for (const CpuVariant& variant : cpu_variants_) {
    if (variant.layout == layout_ && variant.holds == holds_) return *variant.kernel;
  }
  cpu_variants_.push_back(
      {layout_, holds_, std::make_unique<cpu::CpuKernel>(ir::make_variant(planned, holds_), layout_)});
  return *cpu_variants_.back().kernel;
}

const host::HostKernel& Specialisation::for_host(const Call& call) {
  const std::scoped_lock lock(mutex_);
  const ir::Plan& planned = plan_for(call);
  if (const auto known = host_variants_.find(holds_); known != host_variants_.end()) return known->second;
  return host_variants_.try_emplace(holds_, ir::make_variant(planned, holds_)).first->second;
}

}  // namespace percuda::runtime
