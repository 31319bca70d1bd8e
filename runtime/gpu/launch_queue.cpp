#include "runtime/gpu/launch_queue.hpp"

#include <utility>

namespace percuda::gpu {

LaunchQueue::~LaunchQueue() {
  if (!channel_ || !device_.is_usable()) return;
  try {
    if (launches_ > 0) {
      channel_->ask_to_stop();
      device_.synchronize(stream_);
      channel_->take_fault();
    }
    lender_->recycle(std::move(channel_));
  } catch (const std::exception&) {
    return;  // The device has failed, and nothing runs on it any more.
  }
}

void LaunchQueue::add(GpuKernel& kernel, const ScheduledKernel& scheduled, const runtime::Call& call,
                      std::span<const std::uint64_t> arrays) {
  if (!channel_) {
    channel_ = kernel.take_channel();
    lender_ = &kernel;
  }
  ++launches_;
  may_have_fault_ |= !scheduled.emitted().sites.empty();
  scheduled.launch(call, arrays, *channel_, stream_, [&] { wait_for_all(); });
  if (interruption_.is_possible()) keep_pace();
}

// Once the driver's own queue is full, a launch waits where nothing can interrupt it. So the host stays at
// most three batches ahead, which also bounds what has yet to run after a stop.
void LaunchQueue::keep_pace() {
  constexpr std::size_t batch = 64;
  if (launches_ % batch != 0) return;
  interruption_.check(span_);
  std::unique_ptr<devices::Event>& end = ends_of_batches_.at(launches_ / batch % ends_of_batches_.size());
  if (!end) end = device_.make_event();
  wait_until([&] { return end->has_passed(); });
  end->record(stream_);
}

// It spins, as the driver's own wait does.
void LaunchQueue::wait_until(FunctionRef<bool()> is_done) const {
  while (!is_done()) interruption_.check(span_);
}

void LaunchQueue::wait_for_all() const {
  if (interruption_.is_possible()) wait_until([&] { return device_.is_idle(stream_); });
  device_.synchronize(stream_);
}

bool LaunchQueue::finish() {
  if (launches_ == 0) return true;
  wait_for_all();
  launches_ = 0;
  return !std::exchange(may_have_fault_, false) || !channel_->take_fault();
}

void LaunchQueue::finish_brief() {
  if (std::exchange(launches_, 0) > 0) device_.synchronize(stream_);
}

}  // namespace percuda::gpu
