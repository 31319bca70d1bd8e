#include "runtime/runner/ordered_grid.hpp"

#include "runtime/devices/device.hpp"
#include "runtime/gpu/least_times.hpp"
#include "runtime/runner/batch.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::runtime {

OrderedGrid::OrderedGrid(ir::Kernel kernel, const Target& target, schedule::Extremes extremes)
    : device_(target.device), whole_(std::move(kernel), target) {
  const ir::Kernel& whole = whole_.kernel();
  if (schedule::keeps_order_by_itself(whole, target.device != nullptr, extremes)) return;
  serial_.emplace(schedule::for_one_thread(whole), Target{.layout = {.is_serial = true}});
  if (!schedule::is_grid(whole)) return;
  if (const auto sequences = schedule::find_term_sequences(whole, schedule::grid_of(whole), extremes))
    logged_.emplace(*sequences, target, whole_, *serial_);
}

void OrderedGrid::prepare(const Call& call) const {
  if (logged_) logged_->prepare(call);
  if (!serial_) whole_.prepare(call);
}

void OrderedGrid::run_in_order(const Call& call, const Launch& launch) const {
  constexpr std::uint64_t cells_between_looks = 1 << 20;
  if (logged_) return logged_->run(call, launch);
  if (!schedule::is_grid(kernel())) return serial_->run(call, launch);
  for (std::uint64_t first = 0; first < product_of(call.shape.grid) && !call.has_failed_guard();) {
    launch.interruption.check(kernel().span);
    Batch batch(call, first, cells_between_looks);
    serial_->run(batch.call(), launch);
    first += batch.cells();
  }
}

void OrderedGrid::run(const Call& call, const Launch& launch) const {
  if (!serial_) return whole_.run(call, launch);
  // The host reads some arrays, which work on the stream may still be writing.
  if (device_) device_->synchronize(launch.stream);
  if (!launch.timing || !device_) return run_in_order(call, launch);
  const Clock::time_point start = Clock::now();
  for (const ArrayPtr& array : call.arrays) {
    if (array && logged_) array->on_device(*device_, Access::Read);
  }
  launch.timing->copy_seconds = seconds_since(start);
  run_in_order(call, {launch.interruption, launch.stream});
  launch.timing->run_seconds = seconds_since(start) - launch.timing->copy_seconds;
}

void OrderedGrid::tune(const Call& call, const Launch& launch) const {
  if (!serial_) whole_.alone().on_gpu().tune(call, launch.stream, launch.interruption);
}

gpu::GpuKernel* OrderedGrid::for_queue() const {
  gpu::GpuKernel* const kernel = serial_ ? nullptr : &whole_.alone().on_gpu();
  return kernel && kernel->can_be_queued() ? kernel : nullptr;
}

gpu::Performance OrderedGrid::performance(const Call& call) const {
  if (!serial_) return whole_.alone().on_gpu().performance(call);
  gpu::Performance performance = gpu::least_times(*device_, kernel(), call.shape);
  performance.schedule =
      logged_ ? "terms in parallel, folded in perl's order" : "one cell at a time, on the host";
  return performance;
}

}  // namespace percuda::runtime
