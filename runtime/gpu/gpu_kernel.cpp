#include "runtime/gpu/gpu_kernel.hpp"

#include <cstring>
#include <thread>

#include "runtime/cuda/compile.hpp"
#include "runtime/cuda/stream.hpp"
#include "runtime/engine/native.hpp"
#include "runtime/gpu/launches.hpp"

namespace percuda::gpu {
namespace {

template <class Value>
void pack(std::vector<std::byte>& packed, Value value) {
  const std::size_t offset = (packed.size() + sizeof value - 1) / sizeof value * sizeof value;
  packed.resize(offset + sizeof value);
  std::memcpy(&packed[offset], &value, sizeof value);
}

void pack(std::vector<std::byte>& packed, ir::Primitive type, Number value) {
  switch (type) {
    case ir::Primitive::F32: return pack(packed, static_cast<float>(value.as_double()));
    case ir::Primitive::F64: return pack(packed, value.as_double());
    case ir::Primitive::I32: return pack(packed, static_cast<std::int32_t>(value.as_integer()));
    default: return pack(packed, static_cast<std::uint64_t>(value.as_integer()));
  }
}

}  // namespace

GpuKernel::GpuKernel(cuda::Device& device, ir::Kernel kernel, bool stoppable)
    : device_(device),
      kernel_(std::move(kernel)),
      emitted_(emit::emit_cuda(kernel_, stoppable)),
      module_(cuda::build_module(device, emitted_.text, kernel_.allows_contraction)),
      function_(module_.function(emitted_.entry)),
      block_(ir::schedule_for_gpu(kernel_)) {
  // A kernel that needs many registers allows fewer threads.
  while (block_.threads > function_.max_threads_per_block()) block_.threads /= 2;
  idle_channels_.push_back(std::make_unique<FaultChannel>(device));
}

std::unique_ptr<FaultChannel> GpuKernel::take_channel() {
  const std::scoped_lock lock(mutex_);
  if (idle_channels_.empty()) return std::make_unique<FaultChannel>(device_);
  std::unique_ptr<FaultChannel> channel = std::move(idle_channels_.back());
  idle_channels_.pop_back();
  return channel;
}

void GpuKernel::run(const runtime::Call& call, cuda::Stream stream, const runtime::Interruption& interruption,
                    Timing* timing) {
  const cuda::ContextScope context(device_);
  const runtime::Clock::time_point start = timing ? runtime::Clock::now() : runtime::Clock::time_point{};
  std::vector<std::uint64_t> arrays(call.arrays.size());
  for (std::size_t at = 0; at < arrays.size(); ++at) {
    if (call.arrays[at]) {
      arrays[at] = static_cast<std::uint64_t>(
          call.arrays[at]->on_device(device_, runtime::access_for(kernel_.arrays[at])));
    }
  }

  std::unique_ptr<FaultChannel> channel = take_channel();
  std::optional<cuda::Event> before;
  std::optional<cuda::Event> after;
  if (timing) {
    timing->copy_seconds = runtime::seconds_since(start);
    after.emplace(device_);
    before.emplace(device_).record(stream);
  }
  launch(call, arrays, *channel, stream);
  if (after) after->record(stream);
  const bool was_stopped = wait(*channel, stream, interruption);
  if (after && before) timing->run_seconds = after->seconds_since(*before);

  const std::optional<pc::Fault> fault = channel->take_fault();
  {
    const std::scoped_lock lock(mutex_);
    idle_channels_.push_back(std::move(channel));
  }
  if (was_stopped) interruption.raise(kernel_.span);
  if (fault) throw Error(runtime::describe_fault(emitted_, *fault, call));
}

void GpuKernel::launch(const runtime::Call& call, std::span<const std::uint64_t> arrays,
                       const FaultChannel& channel, cuda::Stream stream) const {
  std::vector<std::byte> packed;
  packed.reserve(emitted_.parameters.size() * sizeof(std::uint64_t));
  for_each_launch(std::span(call.shape.grid).first(emitted_.axes), block_, device_.properties().max_grid,
                  [&](const GridPart& part) {
                    packed.clear();
                    for (const emit::Parameter& parameter : emitted_.parameters) {
                      pack(packed, parameter.type,
                           runtime::parameter_value(parameter, call, arrays, {part.first},
                                                    static_cast<std::uint64_t>(channel.pointer())));
                    }
                    function_.launch({part.blocks, part.threads, stream}, packed);
                  });
}

bool GpuKernel::wait(FaultChannel& channel, cuda::Stream stream,
                     const runtime::Interruption& interruption) const {
  // A short kernel is worth spinning for.
  constexpr int eager_looks = 2000;
  bool must_stop = false;
  for (int looks = 0; interruption.is_possible() && !must_stop && !cuda::is_idle(device_, stream);
       looks = std::min(looks + 1, eager_looks)) {
    must_stop = interruption.is_due();
    if (looks == eager_looks) std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  if (must_stop) channel.ask_to_stop();
  cuda::synchronize(device_, stream);
  return must_stop;
}

}  // namespace percuda::gpu
