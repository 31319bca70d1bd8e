#include "runtime/gpu/started_launch.hpp"

#include <utility>

#include "runtime/engine/native.hpp"

namespace percuda::gpu {

StartedLaunch::StartedLaunch(const devices::Device& device, devices::Stream stream,
                             const emit::Emitted& emitted, runtime::Call call,
                             std::unique_ptr<FaultChannel> channel, Recycle recycle)
    : emitted_(emitted),
      call_(std::move(call)),
      pool_(call_.shape.pool),
      channel_(std::move(channel)),
      recycle_(std::move(recycle)),
      end_(device.make_event()) {
  call_.shape.pool = pool_;
  end_->record(stream);
  for (const runtime::ArrayPtr& array : call_.arrays) {
    if (array) array->note_use(stream, end_);
  }
}

StartedLaunch::~StartedLaunch() {
  try {
    finish();
  } catch (const std::exception&) {
    return;
  }
}

void StartedLaunch::finish() {
  if (channel_) {
    end_->wait();
    fault_ = channel_->take_fault();
    recycle_(std::move(channel_));
  }
  if (fault_) throw Error(runtime::describe_fault(emitted_, *fault_, call_));
}

}  // namespace percuda::gpu
