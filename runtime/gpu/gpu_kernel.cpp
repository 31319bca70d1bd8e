#include "runtime/gpu/gpu_kernel.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "runtime/devices/device.hpp"
#include "runtime/engine/native.hpp"
#include "runtime/gpu/least_times.hpp"
#include "runtime/gpu/print_log.hpp"
#include "src/analysis/uses.hpp"
#include "src/ir/memory_kinds.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/pace_loops.hpp"

namespace percuda::gpu {
namespace {

std::uint64_t cells_of_call(const runtime::Call* call) { return runtime::product_of(call->shape.grid); }

// Only memory that is lent on the device can start anywhere.
bool is_aligned(devices::Device& device, const runtime::Call& call) {
  constexpr std::uint64_t widest_access = 16;
  return std::ranges::all_of(call.arrays, [&](const runtime::ArrayPtr& array) {
    return !array || !array->is_borrowed() || array->resident_device() != &device ||
           static_cast<std::uint64_t>(array->on_device(device, runtime::Access::Read)) % widest_access == 0;
  });
}

// A double that is only loaded, converted or stored needs no arithmetic.
void refuse_if_in_doubles(const devices::Device& device, const ir::Kernel& kernel) {
  using enum ir::Op;
  ir::for_each_stmt(kernel.body, [&](const ir::Stmt& stmt) {
    ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) {
      const bool computes = expr->as<ir::CallBuiltin>() ||
                            std::ranges::any_of(std::array{Add, Subtract, Multiply, Divide, Power},
                                                [&](ir::Op op) { return expr->is(op); });
      if (computes && expr->type == ir::Type{ir::Primitive::F64})
        devices::refuse_doubles(device, stmt.span.source ? stmt.span : kernel.span);
    });
  });
}

}  // namespace

GpuKernel::GpuKernel(devices::Device& device, ir::Kernel kernel, bool stoppable)
    : device_(device),
      kernel_(std::move(kernel)),
      stoppable_(stoppable || schedule::may_outlast_error(kernel_)),
      prints_(ir::prints(kernel_.body)) {
  if (!device.properties().has_doubles) refuse_if_in_doubles(device, kernel_);
  if (auto plan = schedule::plan_collective(kernel_)) {
    collective_.emplace(device, std::move(*plan), stoppable_);
    recycle(take_channel());
  }
  const auto* const with_images = dynamic_cast<const cuda::Device*>(&device);
  if (with_images && ir::has_memory_kinds(kernel_)) special_memory_.emplace(*with_images, kernel_);
}

schedule::Target GpuKernel::target_for(const runtime::Call& call) const {
  const devices::DeviceProperties& card = device_.properties();
  const bool has_tensor_cores =
      card.has_warps && (card.architecture == 80 || card.architecture == 90 || card.architecture == 100);
  constexpr int bytes_for_warps = 4 << 10;  // That are kept in shared memory.
  return {card.multiprocessors,
          is_aligned(device_, call),
          has_tensor_cores,
          card.max_threads_per_block,
          card.most_shared_bytes_per_block - (card.has_warps ? 0 : bytes_for_warps),
          card.is_processor};
}

const GpuKernel::Choice& GpuKernel::choice_for(const runtime::Call& call) {
  const schedule::Target target = target_for(call);
  const SizeClass sizes = size_class_of(call.shape, target.is_aligned);
  const std::scoped_lock lock(choices_mutex_);
  std::list<Choice>& known = choices_[sizes];
  for (Choice& choice : known) {
    if (!choice.last_served.is(call.shape) && !choice.kernel.scheduled().suits(call.shape)) continue;
    choice.last_served.remember(call.shape);
    return choice;
  }
  std::vector<TimedSchedule> searched = recall_search(device_, kernel_, sizes);
  std::optional<schedule::Scheduled> winner = quickest_that_applies(searched, kernel_, call.shape, target);
  if (!winner) searched.clear();
  known.push_back({{device_, winner ? std::move(*winner) : schedule::choose(kernel_, call.shape, target),
                    stoppable_, modules_},
                   std::move(searched)});
  recycle(take_channel());  // So that the first run does not have to make one.
  return known.back();
}

// By the launch at the middle of the work. If offsets that change from launch to launch would keep its wide
// loads from being aligned, it does without them.
schedule::Scheduled GpuKernel::choose_for_series(std::vector<const runtime::Call*> calls) const {
  constexpr std::ptrdiff_t neighbours = 4;
  std::ranges::stable_sort(calls, {}, cells_of_call);
  double half = 0;
  for (const runtime::Call* call : calls) half += static_cast<double>(cells_of_call(call)) / 2;
  auto middle = calls.begin();
  while ((half -= static_cast<double>(cells_of_call(*middle))) > 0 && middle + 1 != calls.end()) ++middle;

  const ir::CallShape& typical = (*middle)->shape;
  schedule::Target target = target_for(**middle);
  const std::vector<TimedSchedule> searched =
      recall_search(device_, kernel_, size_class_of(typical, target.is_aligned));
  std::optional<schedule::Scheduled> chosen = quickest_that_applies(searched, kernel_, typical, target);
  if (!chosen) chosen = schedule::choose(kernel_, typical, target);
  if (std::all_of(middle, middle + std::min(neighbours, calls.end() - middle),
                  [&](const runtime::Call* call) { return chosen->suits(call->shape); })) {
    return std::move(*chosen);
  }
  target.is_aligned = false;
  return schedule::choose(kernel_, typical, target);
}

void GpuKernel::prepare_series(const SizeClass& series, std::span<const runtime::Call* const> calls) {
  constexpr std::uint64_t room_to_grow = 4;
  std::vector<const runtime::Call*> unserved(calls.begin(), calls.end());
  while (!unserved.empty()) {
    const std::uint64_t most_cells = cells_of_call(std::ranges::max(unserved, {}, cells_of_call));
    schedule::Scheduled chosen = choose_for_series(unserved);
    {
      const std::scoped_lock lock(choices_mutex_);
      series_choices_[series].push_back({{device_, std::move(chosen), stoppable_, modules_},
                                         is_aligned(device_, *unserved.front()),
                                         std::min(most_cells, UINT64_MAX / room_to_grow) * room_to_grow});
    }
    const auto is_served = [&](const runtime::Call* call) { return schedule_in_series(series, *call); };
    if (std::erase_if(unserved, is_served) == 0) return;
  }
}

const ScheduledKernel* GpuKernel::schedule_in_series(const SizeClass& series, const runtime::Call& call) {
  const bool has_aligned_arrays = is_aligned(device_, call);
  const std::scoped_lock lock(choices_mutex_);
  for (SeriesChoice& choice : series_choices_[series]) {
    if (choice.is_aligned != has_aligned_arrays || cells_of_call(&call) > choice.most_cells) continue;
    if (!choice.last_served.is(call.shape) && !choice.kernel.scheduled().is_right_for(call.shape)) continue;
    choice.last_served.remember(call.shape);
    return &choice.kernel;
  }
  return nullptr;
}

std::vector<std::uint64_t> GpuKernel::addresses_for(const runtime::Call& call, devices::Stream stream) const {
  std::vector<std::uint64_t> arrays(call.arrays.size());
  for (std::size_t at = 0; at < arrays.size(); ++at) {
    if (call.arrays[at]) {
      arrays[at] = static_cast<std::uint64_t>(
          call.arrays[at]->on_device(device_, runtime::access_for(kernel_.arrays[at]), stream));
    }
  }
  return arrays;
}

void GpuKernel::tune(const runtime::Call& call, devices::Stream stream,
                     const runtime::Interruption& interruption) {
  if (collective_ || special_memory_ || kernel_.is_block_level() || !choice_for(call).searched.empty())
    return;
  if (!choice_for(call).kernel.emitted().messages.empty()) return;  // Each trial would print.
  const schedule::Target target = target_for(call);
  device_.synchronize(stream);  // The rehearsal's copies are not on it.
  Rehearsal rehearsal(device_, kernel_, call, addresses_for(call, stream));
  Modules tried;
  std::vector<TimedSchedule> searched =
      search(kernel_, call.shape, target, [&](schedule::Scheduled scheduled) {
        interruption.check(kernel_.span);
        const ScheduledKernel candidate(device_, std::move(scheduled), stoppable_, tried);
        return rehearsal.median_seconds([&](std::span<const std::uint64_t> arrays) {
          Timing timing;
          run_scheduled(candidate, call, arrays, stream, interruption, &timing);
          return timing.run_seconds;
        });
      });
  if (call.has_failed_guard()) return;

  const SizeClass sizes = size_class_of(call.shape, target.is_aligned);
  remember_search(device_, kernel_, sizes, searched);
  schedule::Scheduled winner = quickest_that_applies(searched, kernel_, call.shape, target).value();
  const std::scoped_lock lock(choices_mutex_);
  choices_[sizes].push_front({{device_, std::move(winner), stoppable_, modules_}, std::move(searched)});
}

Performance GpuKernel::performance(const runtime::Call& call) {
  const Choice* const choice = collective_ ? nullptr : &choice_for(call);
  Performance performance = least_times(device_, kernel_, call.shape);
  performance.schedule = choice ? describe(choice->kernel.scheduled().schedule) : collective_->description();
  if (choice) performance.searched = choice->searched;
  return performance;
}

Performance GpuKernel::performance(const runtime::Call& call, const ScheduledKernel& scheduled) const {
  Performance performance = least_times(device_, kernel_, call.shape);
  performance.schedule = describe(scheduled.scheduled().schedule);
  return performance;
}

std::unique_ptr<FaultChannel> GpuKernel::take_channel() {
  const std::scoped_lock lock(mutex_);
  if (idle_channels_.empty()) return std::make_unique<FaultChannel>(device_);
  std::unique_ptr<FaultChannel> channel = std::move(idle_channels_.back());
  idle_channels_.pop_back();
  return channel;
}

void GpuKernel::recycle(std::unique_ptr<FaultChannel> channel) {
  const std::scoped_lock lock(mutex_);
  idle_channels_.push_back(std::move(channel));
}

std::shared_ptr<StartedLaunch> GpuKernel::start(const runtime::Call& call, devices::Stream stream) {
  const ScheduledKernel* const scheduled = collective_ ? nullptr : &choice_for(call).kernel;
  const emit::Emitted& emitted = scheduled ? scheduled->emitted() : collective_->emitted();
  if (special_memory_ || !emitted.messages.empty()) return nullptr;
  const std::vector<std::uint64_t> arrays = addresses_for(call, stream);
  std::unique_ptr<FaultChannel> channel = take_channel();
  const auto between_parts = [&] { device_.synchronize(stream); };
  if (scheduled) {
    scheduled->launch(call, arrays, *channel, stream, between_parts);
  } else {
    collective_->launch(call, arrays, *channel, stream, between_parts);
  }
  return std::make_shared<StartedLaunch>(device_, stream, emitted, call, std::move(channel),
                                         std::bind_front(&GpuKernel::recycle, this));
}

void GpuKernel::run(const runtime::Call& call, devices::Stream stream,
                    const runtime::Interruption& interruption, Timing* timing) {
  const ScheduledKernel* const scheduled = collective_ ? nullptr : &choice_for(call).kernel;
  const runtime::Clock::time_point start = timing ? runtime::Clock::now() : runtime::Clock::time_point{};
  const std::vector<std::uint64_t> arrays = addresses_for(call, stream);
  if (timing) timing->copy_seconds = runtime::seconds_since(start);
  if (collective_) {
    return launch_and_wait(collective_->emitted(), call, stream, interruption, timing,
                           [&](FaultChannel& channel) {
                             collective_->launch(call, arrays, channel, stream,
                                                 [&] { wait_for_part(channel, stream, interruption); });
                           });
  }
  const auto launch = [&](std::span<const std::uint64_t> passed) {
    run_scheduled(*scheduled, call, passed, stream, interruption, timing);
  };
  if (special_memory_) return special_memory_->lend(call, arrays, scheduled->module(), stream, launch);
  launch(arrays);
}

void GpuKernel::run_scheduled(const ScheduledKernel& scheduled, const runtime::Call& call,
                              std::span<const std::uint64_t> arrays, devices::Stream stream,
                              const runtime::Interruption& interruption, Timing* timing) {
  launch_and_wait(scheduled.emitted(), call, stream, interruption, timing, [&](FaultChannel& channel) {
    scheduled.launch(call, arrays, channel, stream, [&] { wait_for_part(channel, stream, interruption); });
  });
}

void GpuKernel::launch_and_wait(const emit::Emitted& emitted, const runtime::Call& call,
                                devices::Stream stream, const runtime::Interruption& interruption,
                                Timing* timing, FunctionRef<void(FaultChannel&)> launch) {
  std::unique_ptr<FaultChannel> channel = take_channel();
  const bool prints = !emitted.messages.empty();
  const devices::DevicePointer log = prints ? channel->fresh_log() : devices::DevicePointer{};
  std::optional<devices::Stopwatch> stopwatch;
  if (timing) stopwatch.emplace(device_, stream);
  launch(*channel);
  if (stopwatch) stopwatch->stop();
  const bool was_stopped = wait(*channel, stream, interruption);
  if (stopwatch) timing->run_seconds = stopwatch->seconds();

  const std::optional<pc::Fault> fault =
      was_stopped || !emitted.sites.empty() ? channel->take_fault() : std::nullopt;
  std::optional<PrintLog> printed;
  if (prints && !was_stopped) printed.emplace(device_, log, emitted);
  recycle(std::move(channel));
  if (was_stopped) interruption.raise(kernel_.span);
  if (printed) std::move(*printed).print(call, fault, kernel_.span);
  if (fault) call.end_with(runtime::describe_fault(emitted, *fault, call));
}

void GpuKernel::wait_for_part(FaultChannel& channel, devices::Stream stream,
                              const runtime::Interruption& interruption) const {
  if (wait(channel, stream, interruption) || interruption.is_due()) interruption.raise(kernel_.span);
}

bool GpuKernel::wait(FaultChannel& channel, devices::Stream stream,
                     const runtime::Interruption& interruption) const {
  // It spins, as the driver's own wait does: a sleep would lengthen short calls.
  bool must_stop = false;
  while (interruption.is_possible() && !must_stop && !device_.is_idle(stream))
    must_stop = interruption.is_due();
  if (must_stop) channel.ask_to_stop();
  device_.synchronize(stream);
  return must_stop;
}

}  // namespace percuda::gpu
