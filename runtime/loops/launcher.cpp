#include "runtime/loops/launcher.hpp"

#include <algorithm>

#include "runtime/loops/costs.hpp"
#include "runtime/runner/engine_choice.hpp"

namespace percuda::loops {

using runtime::Access;

Launcher::Launcher(LoopCall& call, std::size_t plan, const Operands& operands, Frame& frame)
    : call_(call),
      number_(plan),
      plan_(call.setting().compiled.offers().plans[plan]),
      operands_(operands),
      frame_(frame) {}

void Launcher::expect(std::span<const std::int64_t> grid, double work, bool may_add_fractions) {
  for (const std::int64_t extent : grid) cells_ *= static_cast<double>(extent);
  work_ = work;
  may_add_fractions_ = may_add_fractions;
}

BoundPart Launcher::bound(const Block& part, std::vector<std::int64_t> grid) {
  CompiledLoops::Outline& outline = call_.setting().compiled.outline_of(plan_, part, operands_.padded());
  BoundPart made = bind(call_, outline, frame_, std::move(grid));
  if (made.typed.adds_fractions && !may_add_fractions_) throw Declined{};
  if (!device_) device_ = choose_device(made);
  // A time loop is one launch, which a watchdog might kill.
  if (plan_.is_time_loop() && (!*device_ || (*device_)->properties().has_watchdog)) throw Declined{};
  may_give_up_ |= made.typed.may_give_up;
  return made;
}

cuda::Device* Launcher::choose_device(const BoundPart& part) const {
  const LoopCall::Setting& setting = call_.setting();
  const bool is_narrow = !plan_.is_time_loop() && cells_ < costs::least_cells_on_gpu &&
                         work_ > cells_ * costs::most_work_of_lone_cell;
  if (setting.engine == Engine::Cpu || is_narrow) return nullptr;
  if (setting.engine == Engine::Gpu) return &call_.named_device();
  cuda::Device* device = runtime::gpu_worth_using(part.typed.kernel, part.call, setting.device);
  // Its steps will run one by one.
  if (!device && plan_.is_time_loop()) part.typed.kernel.seconds_on_host += work_ * costs::serial_operation;
  return device;
}

void Launcher::launch(const BoundPart& part) {
  call_.setting().compiled.progress_of(number_).has_run = true;
  if (device() && !call_.try_launch(part.typed.kernel, part.call, *device())) device_ = nullptr;
  if (device()) return;
  if (plan_.is_time_loop()) throw Declined{};
  call_.launch_on_host(part.typed.kernel, part.call);
}

// Lists are copies, but a typed array is changed in place. If it is read too, the serial loop can start
// again only from a copy; that is made only where the grid may fail and the serial loop not, or not so.
void Launcher::launch_for_good(const BoundPart& part) {
  const bool may_differ = may_give_up_ || operands_.has_lists() || !plan_.sinks.empty() ||
                          !plan_.shared.empty() || plan_.is_time_loop() ||
                          std::ranges::any_of(plan_.reductions, &Reduction::is_checked_product);
  for (const VariableId written : plan_.footprint.written) {
    const auto* lent = std::get_if<Dense>(&frame_.at(written));
    if (!lent || !lent->is_typed || !(plan_.is_time_loop() || plan_.footprint.reads_old(written))) continue;
    if (plan_.is_fused) throw Declined{};
    if (may_differ) backups_.emplace_back(lent->values, lent->values->copy());
    has_changed_ |= !may_differ;
  }
  launch(part);
}

bool Launcher::may_run_again(Code after) const {
  const bool is_a_bug = after == Code::Internal && call_.setting().compiled.is_eager() && !may_give_up_;
  return !has_changed_ && !is_a_bug && after != Code::Interrupted && after != Code::Device &&
         after != Code::Fork;
}

void Launcher::restore() {
  for (const auto& [changed, backup] : backups_) {
    std::ranges::copy(backup->on_host(Access::Read), changed->on_host(Access::Overwrite).begin());
  }
}

runtime::Array& array_in(const Frame& frame, VariableId variable) {
  return *std::get<Dense>(frame.at(variable)).values;
}

void start_in(const Frame& frame, VariableId total, Number value) {
  runtime::Array& elements = array_in(frame, total);
  if (elements.storage() == Storage::F64 && value.is_integer()) whole(value);
  if (value.is_true() &&
      !store_element(elements.storage(), elements.on_host(Access::Overwrite).data(), 0, value))
    throw Declined{};
}

Scalar result_in(const Frame& frame, VariableId variable) {
  const auto& held = std::get<Dense>(frame.at(variable));
  if (held.defined && held.defined->on_host(Access::Read)[0] == std::byte{0}) return std::nullopt;
  return load_element(held.values->storage(), held.values->on_host(Access::Read).data(), 0);
}

std::int64_t whole(const Scalar& number) {
  const std::optional<std::int64_t> value = as_whole(number);
  if (!value) throw Declined{};
  return *value;
}

}  // namespace percuda::loops
