#include "runtime/gpu/scheduled_kernel.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/engine/native.hpp"
#include "runtime/gpu/launches.hpp"
#include "runtime/gpu/watchdog.hpp"
#include "src/emit/cuda.hpp"
#include "src/prelude/launch_shapes.hpp"
#include "src/schedule/pace_loops.hpp"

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

const devices::Module& load(const devices::Device& device, const emit::Emitted& emitted, bool fast,
                            Modules& modules) {
  auto found = modules.find(emitted.text);
  if (found == modules.end())
    found = modules.emplace(emitted.text, device.build(source_of(emitted, fast))).first;
  return *found->second;
}

unsigned bytes_to_limit_residence(const devices::Device& device, const schedule::Schedule& schedule) {
  if (schedule.resident_warps == 0) return 0;
  return pc::bytes_to_limit_residence(schedule.resident_warps, schedule.threads(),
                                      device.properties().shared_bytes_per_multiprocessor);
}

// Tiles and walks look for the signal to stop between their slabs.
schedule::Scheduled paced(schedule::Scheduled scheduled) {
  if (std::holds_alternative<std::monostate>(scheduled.plan) && !scheduled.kernel.is_block_level())
    schedule::pace_loops(scheduled.kernel);
  return scheduled;
}

// Every block of a launch runs, even after a stop. This many take a fraction of a second.
std::int64_t blocks_between_stops(const schedule::Schedule& schedule) {
  using enum schedule::Schedule::Kind;
  return schedule.kind == Cells || schedule.kind == Walks ? 1 << 21 : (1 << 24) / schedule.cells();
}

}  // namespace

devices::Source source_of(const emit::Emitted& emitted, bool fast) {
  const auto side = [&](std::size_t back) -> unsigned {
    return back < emitted.block.size() ? emitted.block[emitted.block.size() - 1 - back] : 1;
  };
  devices::Source source{emitted.text, fast, emitted.threads_stay_together};
  if (!emitted.block.empty()) source.block = {side(0), side(1), side(2)};
  return source;
}

std::vector<std::byte> pack_parameters(const emit::Emitted& emitted, const runtime::Call& call,
                                       std::span<const std::uint64_t> arrays,
                                       const std::array<std::int64_t, 3>& first, std::uint64_t fault) {
  std::vector<std::byte> packed;
  packed.reserve(emitted.parameters.size() * sizeof(std::uint64_t));
  for (const emit::Parameter& parameter : emitted.parameters) {
    pack(packed, parameter.type, runtime::parameter_value(parameter, call, arrays, {first}, fault));
  }
  return packed;
}

ScheduledKernel::ScheduledKernel(const devices::Device& device, schedule::Scheduled scheduled, bool stoppable,
                                 Modules& modules)
    : device_(device),
      scheduled_(stoppable ? paced(std::move(scheduled)) : std::move(scheduled)),
      emitted_(device.properties().api == devices::Api::Cuda
                   ? emit::emit_cuda(scheduled_, stoppable)
                   : emit::emit_cuda_in_plain_memory(scheduled_, stoppable)),
      module_(load(device, emitted_, scheduled_.kernel.allows_contraction, modules)),
      function_(module_.entry(emitted_.entry)),
      block_{scheduled_.schedule.across, scheduled_.schedule.threads()},
      unused_shared_bytes_(bytes_to_limit_residence(device, scheduled_.schedule)),
      most_blocks_of_part_(stoppable ? blocks_between_stops(scheduled_.schedule) : INT64_MAX) {
  // A kernel that needs many registers allows fewer threads, unless it was compiled for its block.
  while (block_.threads > function_->max_threads_per_block()) block_.threads /= 2;
}

void ScheduledKernel::launch(const runtime::Call& call, std::span<const std::uint64_t> arrays,
                             const FaultChannel& channel, devices::Stream stream,
                             FunctionRef<void()> between_parts) const {
  const auto launch_part = [&](const GridPart& part) {
    const std::vector<std::byte> packed =
        pack_parameters(emitted_, call, arrays, part.first, static_cast<std::uint64_t>(channel.pointer()));
    function_->launch({part.blocks, part.threads, stream, unused_shared_bytes_, false, channel.records()},
                      packed);
  };
  const auto for_each_part = [&](const auto& visit, const BlockLimit& limit) {
    for_each_launch(scheduled_, call.shape, block_, device_.properties().max_grid, std::cref(visit), limit);
  };

  if (device_.properties().has_watchdog) {
    std::int64_t blocks = 0;
    for_each_part([&](const GridPart& part) { blocks += part.block_count(); }, no_block_limit);
    TimeSlicer slicer(device_.properties(), scheduled_.kernel, call.shape, blocks, between_parts);
    const auto launch_slice = [&](const GridPart& part) {
      slicer.launch(part.block_count(), [&] { launch_part(part); });
    };
    return for_each_part(launch_slice, [&] { return std::min(slicer.most_blocks(), most_blocks_of_part_); });
  }
  bool is_first = true;
  const auto launch_in_turn = [&](const GridPart& part) {
    if (!std::exchange(is_first, false)) between_parts();
    launch_part(part);
  };
  for_each_part(launch_in_turn, [&] { return most_blocks_of_part_; });
}

}  // namespace percuda::gpu
