#include "runtime/gpu/collective_kernel.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <vector>

#include "runtime/engine/native.hpp"
#include "runtime/gpu/watchdog.hpp"
#include "src/emit/collective_printer.hpp"
#include "src/prelude/tree.hpp"
#include "src/support/parts.hpp"

namespace percuda::gpu {
namespace {

// The driver reads as many bytes as the parameter has, and the low ones come first.
std::uint64_t parameter_word(ir::Primitive type, Number value) {
  if (type == ir::Primitive::F32) return std::bit_cast<std::uint32_t>(static_cast<float>(value.as_double()));
  if (type == ir::Primitive::F64) return std::bit_cast<std::uint64_t>(value.as_double());
  return static_cast<std::uint64_t>(value.as_integer());
}

schedule::CollectivePlan fitted_to(const devices::DeviceProperties& device, schedule::CollectivePlan plan) {
  constexpr int fewest_threads = 128;  // That can fold all partial totals.
  plan.threads = device.is_processor ? fewest_threads
                                     : std::clamp(device.max_threads_per_block, fewest_threads, plan.threads);
  plan.walks_rows = device.is_processor;
  return plan;
}

}  // namespace

CollectiveKernel::CollectiveKernel(devices::Device& device, schedule::CollectivePlan plan, bool stoppable)
    : device_(device),
      plan_(fitted_to(device.properties(), std::move(plan))),
      gathering_(schedule::gathering_of(plan_)),
      emitted_(emit::emit_collective(plan_, stoppable, runs_in_slices())),
      module_(device.build({emitted_.text, plan_.kernel.allows_contraction})),
      function_(module_->entry(emitted_.entry)) {}

unsigned CollectiveKernel::shared_bytes_for(const runtime::Call& call, std::uint64_t cells) const {
  unsigned bytes = 0;
  for (const schedule::Histogram& histogram : plan_.histograms) {
    const std::uint64_t bins = call.arrays[index_of(histogram.array)]->size();
    bytes = std::max(bytes, gathering_.bytes_for_bins(cells, bins, histogram.bytes_of_bin()));
  }
  constexpr int bytes_for_totals = 8 << 10;
  return std::min<unsigned>(bytes, device_.properties().most_shared_bytes_per_block - bytes_for_totals);
}

std::uint64_t CollectiveKernel::resident_blocks(unsigned shared_bytes) const {
  return std::uint64_t{1} * device_.properties().multiprocessors *
         std::max(1, plan_.is_time_loop ? function_->cooperating_blocks(plan_.threads)
                                        : function_->resident_blocks(plan_.threads, shared_bytes));
}

std::uint64_t CollectiveKernel::blocks_for_grid(std::uint64_t cells, unsigned shared_bytes) const {
  constexpr std::uint64_t most_cells_of_one_wave = 1 << 27;  // Under a watchdog, since no slice is less.
  const bool needs_waves = runs_in_slices() && (plan_.has_long_cells || cells > most_cells_of_one_wave);
  return gathering_.blocks_for(cells, shared_bytes,
                               needs_waves ? pc::most_partial_totals : resident_blocks(shared_bytes));
}

// The nests' extents are not known yet, so the largest array stands for them.
std::uint64_t CollectiveKernel::blocks_for_time_loop(const runtime::Call& call) const {
  if (plan_.has_long_cells) return resident_blocks(0);
  std::uint64_t cells = 1;
  for (const runtime::ArrayPtr& array : call.arrays)
    cells = std::max<std::uint64_t>(cells, array ? array->size() : 0);
  const std::int64_t blocks = pc::blocks_for_steps(static_cast<std::int64_t>(cells), plan_.threads,
                                                   device_.properties().multiprocessors);
  return std::min(static_cast<std::uint64_t>(blocks), resident_blocks(0));
}

void CollectiveKernel::launch(const runtime::Call& call, std::span<const std::uint64_t> arrays,
                              FaultChannel& channel, devices::Stream stream,
                              FunctionRef<void()> between_parts) const {
  const std::uint64_t cells = runtime::product_of(std::span(call.shape.grid).first(emitted_.axes));
  if (cells == 0) return;
  const unsigned shared_bytes = shared_bytes_for(call, cells);
  const std::uint64_t blocks = std::min<std::uint64_t>(
      plan_.is_time_loop ? blocks_for_time_loop(call) : blocks_for_grid(cells, shared_bytes),
      plan_.most_reductions == 0 ? device_.properties().max_grid.x : pc::most_partial_totals);

  const devices::DevicePointer board = channel.board(plan_.bytes_of_board());
  if (plan_.is_time_loop) device_.enqueue_fill(board, std::byte{0}, sizeof(pc::Board), stream);
  std::vector<std::uint64_t> words(emitted_.parameters.size());
  std::vector<void*> parameters(words.size());
  for (std::size_t at = 0; at < words.size(); ++at) {
    const emit::Parameter& parameter = emitted_.parameters[at];
    words[at] = parameter_word(
        parameter.type,
        runtime::parameter_value(parameter, call, arrays, {}, static_cast<std::uint64_t>(channel.pointer())));
    parameters[at] = &words[at];
  }
  const auto start = [&] {
    function_->launch({{static_cast<unsigned>(blocks)},
                       {static_cast<unsigned>(plan_.threads)},
                       stream,
                       shared_bytes,
                       plan_.is_time_loop,
                       channel.records()},
                      parameters);
  };
  runs_in_slices() ? launch_in_slices(call, static_cast<std::int64_t>(blocks), board, start, between_parts)
                   : start();
}

bool CollectiveKernel::runs_in_slices() const {
  return device_.properties().has_watchdog && !plan_.is_time_loop;
}

// Each launch has the whole grid, so that every block keeps its number and its share. Most end at once.
void CollectiveKernel::launch_in_slices(const runtime::Call& call, std::int64_t blocks,
                                        devices::DevicePointer board, FunctionRef<void()> start,
                                        FunctionRef<void()> wait) const {
  TimeSlicer slicer(device_.properties(), plan_.kernel, call.shape, blocks, wait);
  if (slicer.most_blocks() >= blocks) return start();
  const auto set_slice = [&](std::int64_t first, std::int64_t count) {
    const std::array slice{static_cast<pc::u32>(first), static_cast<pc::u32>(count)};
    device_.copy_to_device(board + offsetof(pc::Board, first_of_slice), std::as_bytes(std::span(slice)));
  };
  for (std::int64_t first = 0, count = 0; first < blocks; first += count) {
    count = std::min(slicer.most_blocks(), blocks - first);
    set_slice(first, count);
    slicer.launch(count, start);
  }
  wait();
  set_slice(0, 0);
}

}  // namespace percuda::gpu
