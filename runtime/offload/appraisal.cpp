#include "runtime/offload/appraisal.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/opencl/opencl.hpp"
#include "runtime/runner/engine_choice.hpp"

namespace percuda::offload {
namespace {

bool has_array_on_gpu(const runtime::Call& call) {
  return (runtime::has_started_gpu() || opencl::has_started()) &&
         std::ranges::any_of(call.arrays,
                             [](const runtime::ArrayPtr& array) { return !array->is_valid_on_host(); });
}

cost::Job job_of(CompiledOffload& offload, const Buffers& buffers, const std::vector<Scalar>& inputs,
                 std::int64_t size) {
  const parallel::Offload& plan = offload.plan();
  cost::Job job{offload.work_of(buffers.call_shape(inputs), size), plan.passes,
                plan.kind == parallel::Offload::Kind::TimeLoop};
  job.is_irregular = plan.kind != parallel::Offload::Kind::TimeLoop && !plan.as_written &&
                     (job.work.guessed_loops > 0 || !plan.image.roots.empty());
  job.visits = std::max({offload.visits_of_last_call - buffers.visits() + 1, buffers.visits() - 1, 1.0});
  buffers.weigh(job, size);
  return job;
}

// Negative if the GPU is quicker.
double seconds_lost_on_gpu(const cost::Job& job) {
  const cost::Machine machine = runtime::this_machine();
  return cost::gpu_seconds(job, machine.card) - cost::host_seconds(job, machine);
}

}  // namespace

bool Appraiser::may_use_gpu() const {
  if (setting_.engine == Engine::OpenCl) return true;
  return setting_.engine != Engine::Cpu && runtime::gpu_is_usable(setting_.device.value_or(0));
}

bool Appraiser::is_surely_too_short(const parallel::Offload& plan, std::int64_t size) const {
  if (plan.is_only_for_cpu && runs_on_device(setting_.engine)) return true;
  if (plan.kind == parallel::Offload::Kind::TimeLoop) return !may_use_gpu();
  const double least = owes_gpu_a_launch() ? cost::least_operations_on_gpu : cost::least_operations;
  return !is_eager_ && plan.flat_operations && *plan.flat_operations * static_cast<double>(size) < least &&
         !has_array_on_gpu(setting_.call);
}

devices::Device* Appraiser::device_for(CompiledOffload& offload, const cost::Job& job) const {
  if (setting_.engine == Engine::Cpu || cost::is_too_narrow_for_gpu(job)) return nullptr;
  if (runs_on_device(setting_.engine)) return runtime::named_device(setting_.engine, setting_.device);
  return runtime::gpu_worth_using(job, offload.history, setting_.earlier_calls, setting_.call,
                                  setting_.device);
}

// Short loops follow their arrays to the GPU, until they have lost as much as it takes to fetch those.
bool Appraiser::stays_on_gpu(const cost::Job& job) {
  if (!job.is_on_gpu || setting_.engine == Engine::Cpu) return false;
  const double lost = seconds_lost_on_gpu(job);
  lost_on_gpu_ = lost < 0 ? 0 : lost_on_gpu_ + lost;
  return lost_on_gpu_ <= cost::fetching_seconds(job);
}

// It is one launch, whose blocks wait for each other, and which a watchdog might kill. On the host its steps
// run one by one.
Appraisal Appraiser::appraise_time_loop(CompiledOffload& offload, const cost::Job& job) {
  const bool is_owed = owes_gpu_a_launch() && job.work.nests <= cost::most_idle_launches &&
                       job.work.operations >= cost::least_operations_on_gpu;
  idle_launches_ += is_owed ? 1 : 0;
  const Appraisal declined{.patience = cost::operations_between_requests / job.work.operations};
  if (const double lost = seconds_lost_on_gpu(job);
      !is_eager_ && !is_owed && lost > cost::fetching_seconds(job)) {
    lost_on_gpu_ += lost;  // Its steps would lose more.
    idle_launches_ = cost::most_idle_launches;
    return declined;
  }
  devices::Device* const device =
      cost::has_steps_for_one_launch(job, is_eager_ || is_owed) ? device_for(offload, job) : nullptr;
  return device && device->properties().has_warps && !device->properties().has_watchdog
             ? Appraisal{true, device}
             : declined;
}

Appraisal Appraiser::appraise(CompiledOffload& offload, const Buffers& buffers,
                              const std::vector<Scalar>& inputs, std::int64_t size) {
  const cost::Job job = job_of(offload, buffers, inputs, size);
  if (job.is_one_launch) return appraise_time_loop(offload, job);
  Appraisal appraisal = appraise_loop(offload, job);
  const bool may_move = setting_.engine == Engine::Auto && job.work.cells >= cost::least_long_cells_on_gpu;
  if (appraisal.is_wanted && !appraisal.device && may_move && may_use_gpu()) appraisal.if_longer = job;
  if (!appraisal.device) return appraisal;
  if (seconds_lost_on_gpu(job) < 0) idle_launches_ = cost::most_idle_launches;
  appraisal.is_brief = cost::gpu_seconds(job, cost::usual_card()) < cost::brief_launches;
  return offload.plan().is_only_for_cpu ? Appraisal{} : appraisal;
}

devices::Device* Appraiser::reconsider(CompiledOffload& offload, cost::Job job, double correction) const {
  job.work = ir::with_longer_cells(job.work, correction);
  return correction > 1 && !offload.plan().is_only_for_cpu ? device_for(offload, job) : nullptr;
}

Appraisal Appraiser::appraise_planning(CompiledOffload& nest, const Buffers& buffers,
                                       const std::vector<Scalar>& inputs, double visits) const {
  const cost::Job job = job_of(nest, buffers, inputs, 1);
  const auto repays_planning = [&] {
    const parallel::NestSize size = parallel::size_of(nest.plan(), buffers.call_shape(inputs));
    return cost::repays_planning(job, visits, size.stores, size.width, nest.history);
  };
  const bool is_large = job.work.operations >= cost::least_operations;
  return {.is_wanted = is_eager_ || (is_large && (nest.is_planned() || repays_planning())),
          .patience = cost::operations_between_requests / job.work.operations};
}

Appraisal Appraiser::appraise_loop(CompiledOffload& offload, cost::Job job) {
  job.is_on_gpu = stays_on_gpu(job);
  const parallel::Offload& plan = offload.plan();
  const double operations = job.work.operations;
  const Appraisal declined{.patience = cost::operations_between_requests / operations};
  const cost::Machine machine = runtime::this_machine();
  const bool gains = operations >= cost::least_operations && cost::gains_by_threads(job, machine);
  const bool wants_gpu = runs_on_device(setting_.engine) || job.is_on_gpu;
  const bool is_narrow =
      wants_gpu ? cost::is_too_narrow_for_gpu(job) : cost::is_better_split_inside(job, machine);
  if (!is_eager_ && plan.has_inner_offload && is_narrow) return declined;
  if (is_eager_ || job.is_on_gpu) return {true, device_for(offload, job)};
  if (runs_on_device(setting_.engine)) {
    const bool is_owed = !gains && owes_gpu_a_launch() && operations >= cost::least_operations_on_gpu;
    idle_launches_ += is_owed ? 1 : 0;
    const bool gains_on_gpu = cost::gpu_seconds(job, machine.card) < cost::serial_seconds(job);
    return gains || is_owed || gains_on_gpu ? Appraisal{true, device_for(offload, job)} : declined;
  }
  if (operations < cost::least_operations) return declined;
  if (devices::Device* const device = device_for(offload, job)) return {true, device};
  return gains ? Appraisal{setting_.engine == Engine::Cpu ||
                           cost::repays_threads(job, machine, offload.history)}
               : declined;
}

Appraisal Appraiser::appraise(const runtime::Array& values) const {
  const std::int64_t length = values.shape()[0];
  const bool is_long = length >= cost::least_length_sorted_apart || (is_eager_ && length > 1);
  if (setting_.engine == Engine::Cpu || !is_long) return {is_long};
  if (runs_on_device(setting_.engine)) return {true, runtime::named_device(setting_.engine, setting_.device)};
  if (const devices::Device* resident = values.resident_device())
    return {true, runtime::open_gpu(resident->ordinal())};
  const bool repays_copies = length >= cost::least_length_sorted_on_gpu && runtime::has_started_gpu();
  return {true, repays_copies ? runtime::open_gpu(setting_.device.value_or(0)) : nullptr};
}

}  // namespace percuda::offload
