#include "runtime/runner/compiled_grid.hpp"

#include <algorithm>
#include <set>

#include "runtime/cuda/stream.hpp"
#include "src/analysis/uses.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::runtime {
namespace {

// Those where a second run would see what the first had done. In a grid, a store may simply be repeated, and
// so may the updates of an extreme.
std::vector<ir::ArrayId> arrays_to_restore(const ir::Kernel& kernel) {
  std::set<ir::ArrayId> arrays;
  for (const ir::Access& access : ir::accesses_in(kernel.body)) {
    const ir::Update* const update = access.update();
    const bool is_extreme =
        update && (update->combiner == Combiner::Least || update->combiner == Combiner::Greatest);
    if (schedule::is_grid(kernel) && !access.is_load && (!update || is_extreme)) continue;
    for (const ir::ArrayId origin : access.origins()) {
      if (kernel[origin].written && kernel[origin].comes_with_call()) arrays.insert(origin);
    }
  }
  return {arrays.begin(), arrays.end()};
}

}  // namespace

// What has been printed cannot be taken back, so a kernel that prints makes no guess.
CompiledGrid::CompiledGrid(ir::Kernel kernel, const Target& target) : device_(target.device) {
  using enum schedule::Extremes;
  ir::Kernel checked = kernel;
  if (!schedule::check_extremes_for_nan(checked)) {
    usual_.emplace(std::move(kernel), target, Unordered);
  } else if (ir::prints(kernel.body)) {
    usual_.emplace(std::move(kernel), target, Ordered);
  } else {
    to_restore_ = arrays_to_restore(kernel);
    usual_.emplace(std::move(checked), target, Unordered);
    after_nan_.emplace(std::move(kernel), target, Ordered);
  }
}

void CompiledGrid::run(const Call& call, cuda::Stream stream, const Interruption& interruption,
                       gpu::Timing* timing) const {
  const Launch launch{interruption, stream, timing};
  if (!after_nan_) return usual_->run(call, launch);
  if (device_ && !to_restore_.empty()) cuda::synchronize(*device_, stream);
  std::vector<ArrayPtr> backups;
  backups.reserve(to_restore_.size());
  for (const ir::ArrayId array : to_restore_) backups.push_back(call.arrays[ir::index_of(array)]->copy());
  try {
    return usual_->run(call, launch);
  } catch (const Error& error) {
    if (error.diagnostic().message != schedule::nan_in_extreme || error.diagnostic().code != Code::Internal)
      throw;
  }
  for (std::size_t at = 0; at < backups.size(); ++at) {
    std::ranges::copy(backups[at]->on_host(Access::Read),
                      call.arrays[ir::index_of(to_restore_[at])]->on_host(Access::Overwrite).begin());
  }
  after_nan_->run(call, launch);
}

}  // namespace percuda::runtime
