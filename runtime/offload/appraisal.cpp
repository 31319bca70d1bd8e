#include "runtime/offload/appraisal.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/cuda/driver.hpp"
#include "runtime/runner/engine_choice.hpp"

namespace percuda::offload {
namespace {

bool has_array_on_gpu(const runtime::Call& call) {
  return cuda::stage() == cuda::Stage::Started &&
         std::ranges::any_of(call.arrays,
                             [](const runtime::ArrayPtr& array) { return !array->is_valid_on_host(); });
}

}  // namespace

ir::Work Appraiser::work_of(const parallel::Offload& plan, const Buffers& buffers,
                            const std::vector<Scalar>& inputs, std::int64_t size) {
  Estimate& last = estimates_[&plan];
  bool is_known = last.size == size && last.inputs == inputs;
  last.shapes.resize(plan.arrays.size());
  for (std::size_t array = 0; array < plan.arrays.size(); ++array) {
    const runtime::Shape& shape = buffers.shape_of(static_cast<ir::ArrayId>(array));
    is_known &= last.shapes[array] == shape;
    last.shapes[array] = shape;
  }
  if (is_known) return last.work;
  last.inputs = inputs;
  last.size = size;
  return last.work = ir::estimate_work(plan.sketch, {inputs, {last.shapes.begin(), last.shapes.end()}},
                                       static_cast<double>(size));
}

bool Appraiser::is_surely_too_short(const parallel::Offload& plan, std::int64_t size) const {
  if (plan.is_only_for_cpu && setting_.engine == Engine::Gpu) return true;
  if (plan.kind == parallel::Offload::Kind::TimeLoop)
    return setting_.engine == Engine::Cpu || !runtime::gpu_is_usable(setting_.device.value_or(0));
  const double least = owes_gpu_a_launch() ? cost::least_operations_on_gpu : cost::least_operations;
  return !is_eager_ && plan.flat_operations && *plan.flat_operations * static_cast<double>(size) < least &&
         !has_array_on_gpu(setting_.call);
}

cuda::Device* Appraiser::device_for(CompiledOffload& offload, const cost::Job& job) const {
  if (setting_.engine == Engine::Cpu || cost::is_too_narrow_for_gpu(job)) return nullptr;
  if (setting_.engine == Engine::Gpu) return &cuda::Device::get(setting_.device.value_or(0));
  return runtime::gpu_worth_using(job, offload.history, setting_.earlier_calls, setting_.call,
                                  setting_.device);
}

// It is one launch, which a watchdog might kill. On the host its steps run one by one.
Appraisal Appraiser::appraise_time_loop(CompiledOffload& offload, const cost::Job& job) {
  const bool is_owed = owes_gpu_a_launch() && job.work.nests <= cost::most_idle_launches &&
                       job.work.operations >= cost::least_operations_on_gpu;
  idle_launches_ += is_owed ? 1 : 0;
  cuda::Device* const device =
      cost::has_steps_for_one_launch(job, is_eager_ || is_owed) ? device_for(offload, job) : nullptr;
  if (device && !device->properties().has_watchdog) return {true, device};
  return {.patience = cost::operations_between_requests / job.work.operations};
}

Appraisal Appraiser::appraise(CompiledOffload& offload, const Buffers& buffers,
                              const std::vector<Scalar>& inputs, std::int64_t size) {
  const parallel::Offload& plan = offload.plan();
  cost::Job job{work_of(plan, buffers, inputs, size), plan.passes,
                plan.kind == parallel::Offload::Kind::TimeLoop};
  buffers.weigh(job);
  if (job.is_one_launch) return appraise_time_loop(offload, job);
  const Appraisal appraisal = appraise_loop(offload, job);
  return plan.is_only_for_cpu && appraisal.device ? Appraisal{} : appraisal;
}

Appraisal Appraiser::appraise_planning(CompiledOffload& nest, const Buffers& buffers,
                                       const std::vector<Scalar>& inputs, double visits) {
  cost::Job job{work_of(nest.plan(), buffers, inputs, 1)};
  buffers.weigh(job);
  const bool is_large = job.work.operations >= cost::least_operations;
  return {.is_wanted = is_eager_ || (is_large && cost::repays_planning(job, visits, nest.history)),
          .patience = cost::operations_between_requests / job.work.operations};
}

Appraisal Appraiser::appraise_loop(CompiledOffload& offload, const cost::Job& job) {
  const parallel::Offload& plan = offload.plan();
  const double operations = job.work.operations;
  const Appraisal declined{.patience = cost::operations_between_requests / operations};
  const cost::Machine machine = runtime::this_machine();
  const bool gains = operations >= cost::least_operations && cost::gains_by_threads(job, machine);
  const bool wants_gpu = setting_.engine == Engine::Gpu || (job.is_on_gpu && setting_.engine == Engine::Auto);
  const bool is_narrow =
      wants_gpu ? cost::is_too_narrow_for_gpu(job) : cost::is_better_split_inside(job, machine);
  if (!is_eager_ && plan.has_inner_offload && is_narrow) return declined;
  if (is_eager_ || (job.is_on_gpu && setting_.engine != Engine::Cpu)) return {true, device_for(offload, job)};
  if (setting_.engine == Engine::Gpu) {
    const bool is_owed = !gains && owes_gpu_a_launch() && operations >= cost::least_operations_on_gpu;
    idle_launches_ += is_owed ? 1 : 0;
    const bool gains_on_gpu = cost::gpu_seconds(job, machine.card) < cost::serial_seconds(job);
    return gains || is_owed || gains_on_gpu ? Appraisal{true, device_for(offload, job)} : declined;
  }
  if (operations < cost::least_operations) return declined;
  if (cuda::Device* const device = device_for(offload, job)) return {true, device};
  return gains ? Appraisal{cost::repays_threads(job, machine, offload.history)} : declined;
}

Appraisal Appraiser::appraise(const runtime::Array& values) const {
  const std::int64_t length = values.shape()[0];
  const bool is_long = length >= cost::least_length_sorted_apart || (is_eager_ && length > 1);
  if (setting_.engine == Engine::Cpu || !is_long) return {is_long};
  if (setting_.engine == Engine::Gpu) return {true, &cuda::Device::get(setting_.device.value_or(0))};
  if (const cuda::Device* resident = values.resident_device())
    return {true, runtime::open_gpu(resident->ordinal())};
  const bool repays_copies =
      length >= cost::least_length_sorted_on_gpu && cuda::stage() == cuda::Stage::Started;
  return {true, repays_copies ? runtime::open_gpu(setting_.device.value_or(0)) : nullptr};
}

}  // namespace percuda::offload
