#include "runtime/runner/compiled_grid.hpp"

#include <algorithm>

#include "runtime/devices/device.hpp"
#include "src/analysis/repeatable.hpp"
#include "src/analysis/uses.hpp"

namespace percuda::runtime {

// What has been printed cannot be taken back, so a kernel that prints makes no guess.
CompiledGrid::CompiledGrid(ir::Kernel kernel, const Target& target)
    : device_(target.device), failures_(ir::failures_of(kernel.body)) {
  using enum schedule::Extremes;
  ir::Kernel checked = kernel;
  if (!schedule::check_extremes_for_nan(checked)) {
    usual_.emplace(std::move(kernel), target, Unordered);
  } else if (ir::prints(kernel.body)) {
    usual_.emplace(std::move(kernel), target, Ordered);
  } else {
    to_restore_ = schedule::arrays_to_restore(kernel);
    usual_.emplace(std::move(checked), target, Unordered);
    after_nan_.emplace(std::move(kernel), target, Ordered);
  }
}

void CompiledGrid::run(const Call& call, devices::Stream stream, const Interruption& interruption,
                       gpu::Timing* timing) const {
  const Launch launch{interruption, stream, timing};
  if (!after_nan_) return usual_->run(call, launch);
  if (device_ && !to_restore_.empty()) device_->synchronize(stream);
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
