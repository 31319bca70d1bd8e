#include "runtime/mpi/distributed_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/mpi/archive.hpp"
#include "runtime/mpi/job.hpp"
#include "runtime/mpi/leader.hpp"
#include "runtime/mpi/outcome.hpp"
#include "runtime/offload/compiled_offloads.hpp"
#include "runtime/runner/engine_choice.hpp"
#include "src/analysis/uses.hpp"
#include "src/driver/rank_costs.hpp"
#include "src/schedule/distribution.hpp"

namespace percuda::mpi {
namespace {

using runtime::ArrayPtr;
using runtime::Call;

ArrayPtr array_over(std::string_view text, std::shared_ptr<const void> owner = nullptr) {
  auto* const bytes = reinterpret_cast<std::byte*>(const_cast<char*>(text.data()));
  return std::make_shared<runtime::Array>(Storage::U8, runtime::Shape{std::ssize(text)},
                                          runtime::HostLoan{bytes, false, std::move(owner)});
}

// Each rank copies the two apart, so a store through one name would not show through the other.
bool writes_aliased_array(const ir::Kernel& kernel, const Call& call) {
  for (std::size_t at = 0; at < call.arrays.size(); ++at) {
    if (!call.arrays[at] || !kernel.arrays[at].written) continue;
    const auto overlaps = [&](const ArrayPtr& other) { return other && other->overlaps(*call.arrays[at]); };
    if (std::ranges::count_if(call.arrays, overlaps) > 1) return true;
  }
  return false;
}

cost::Traffic traffic_of(const ir::Kernel& kernel, const Call& call) {
  cost::Traffic traffic;
  for (std::size_t at = 0; at < call.arrays.size(); ++at) {
    const ir::Array& array = kernel.arrays[at];
    double& bytes = !array.written                          ? traffic.read
                    : array.sharing == ir::Sharing::Updated ? traffic.updated
                                                            : traffic.stored;
    if (call.arrays[at]) bytes += static_cast<double>(call.arrays[at]->size_in_bytes());
  }
  return traffic;
}

Recipe recipe_for(const ir::Kernel& kernel, const runtime::Target& target) {
  const devices::Device* const device = target.device;
  if (!device) return {kernel, target.layout};
  return {kernel,           {}, target.stoppable, runtime::engine_of(*device), device->properties().name,
          device->ordinal()};
}

Order order_for(const Call& call) {
  Order order{.inputs = call.shape.inputs,
              .grid = call.shape.grid,
              .whole_grid = {call.whole_grid.begin(), call.whole_grid.end()},
              .cells_before = call.cells_before};
  for (const auto shape : call.shape.shapes) order.shapes.emplace_back(shape.begin(), shape.end());
  return order;
}

std::size_t bytes_that_follow(const Order& order) {
  std::size_t bytes = 0;
  for (const std::optional<Parcel>& parcel : order.parcels)
    bytes += parcel && parcel->follows ? bytes_in(*parcel) : 0;
  return bytes;
}

double busy_seconds(std::span<const Report> reports) {
  double seconds = 0;
  for (const Report& report : reports) seconds += report.seconds;
  return seconds;
}

void describe_launch(const ir::Kernel& kernel, const Order& order, std::span<const Report> reports,
                     double seconds) {
  std::vector<std::int64_t> shares(reports.size());
  std::ranges::transform(reports, shares.begin(), &Report::shares);
  say(fmt::format(
      "{}: shared {} cells in {:.1f} ms, with the ranks {:.0f}% busy; sent {} bytes; shares by rank: {}",
      kernel.name, order.bounds.back(), 1e3 * seconds,
      100 * busy_seconds(reports) / seconds / static_cast<double>(reports.size()), bytes_that_follow(order),
      fmt::join(shares, " ")));
}

}  // namespace

DistributedGrid::DistributedGrid(ir::Kernel kernel, const runtime::Target& target)
    : target_(target), alone_(std::move(kernel), target) {
  if (target.layout.is_serial || Leader::ranks() == 1) return;
  std::variant<ir::Kernel, std::string> plan = schedule::plan_distribution(alone_.kernel());
  if (const auto* obstacle = std::get_if<std::string>(&plan)) {
    if (is_verbose()) obstacle_ = *obstacle;
    return;
  }
  // A share that an earlier error has made pointless must be stopped, as it might never end.
  target_.stoppable |= target.device && ir::has_open_ended_loop(alone_.kernel());
  share_.emplace(std::get<ir::Kernel>(std::move(plan)), target_);
  const auto bytes = std::make_shared<std::string>(Encoder::encode(recipe_for(share_->kernel(), target_)));
  recipe_ = array_over(*bytes, bytes);
}

int DistributedGrid::ranks() const { return share_ ? Leader::ranks() : 1; }

double DistributedGrid::estimated_seconds(const Call& call) const {
  cost::Job job = runtime::arrays_of(kernel(), call);
  job.work = ir::estimate_work(kernel(), call.shape);
  const cost::Machine machine = runtime::this_machine();
  return target_.device ? cost::gpu_seconds(job, machine.card) : cost::cpu_seconds(job, machine);
}

double DistributedGrid::expected_seconds(const Call& call) const {
  const double estimate = estimated_seconds(call);
  if (kernel().allows_contraction) return estimate;
  if (const double correction = correction_; correction > 0) return correction * estimate;
  return ir::has_loops(kernel().body) ? std::max(estimate, cost::untimed_loops) : estimate;
}

void DistributedGrid::learn(const Call& call, double seconds) const {
  correction_ = seconds / estimated_seconds(call);
}

double DistributedGrid::saving_of(const Call& call) const {
  if (ranks() == 1) return 0;
  const std::uint64_t cells = runtime::product_of(call.shape.grid);
  if (cells < 2 || call.heap || writes_aliased_array(share_->kernel(), call)) return 0;
  if (offload::is_eager()) return HUGE_VAL;
  return cost::saving_by_ranks(expected_seconds(call), static_cast<double>(cells), ranks(),
                               traffic_of(share_->kernel(), call));
}

std::vector<std::uint64_t> DistributedGrid::bounds_of_shares(const Call& call) const {
  const std::uint64_t cells = runtime::product_of(call.shape.grid);
  const cost::ShareSizes sizes(
      offload::is_eager() ? HUGE_VAL : expected_seconds(call), static_cast<double>(cells), ranks(),
      target_.device ? std::nullopt : std::optional(runtime::this_machine().threads));
  std::vector<std::uint64_t> bounds{0};
  for (std::uint64_t first = 0; first < cells; bounds.push_back(first))
    first += share_of(call, first, sizes.next(static_cast<double>(cells - first))).cells();
  return bounds;
}

void DistributedGrid::prepare(const Call& call) const {
  if (!may_share(call)) return alone_.prepare(call);
  share_->prepare(share_of(call, 0, bounds_of_shares(call)[1]).call());
}

bool DistributedGrid::try_to_share(const Call& call, const runtime::Launch& launch) const {
  const runtime::Clock::time_point start = runtime::Clock::now();
  const double saving = saving_of(call);
  const Leader::Lease leader = saving > 0 ? Leader::try_lease() : Leader::Lease(nullptr, nullptr);
  if (!leader) return false;
  // Work on the stream may still be writing the arrays.
  if (target_.device) target_.device->synchronize(launch.stream);
  std::vector<ArrayPtr> arrays = call.arrays;
  arrays.insert(arrays.end(), {array_over(call.shape.pool), recipe_});
  Order order = order_for(call);
  for (std::size_t at = 0; at < arrays.size(); ++at) {
    const bool is_written = at < call.arrays.size() && share_->kernel().arrays[at].written;
    order.parcels.push_back(arrays[at] ? std::optional(leader->ledger().parcel_for(*arrays[at], is_written))
                                       : std::nullopt);
  }
  forgone_seconds_ += saving;
  if (forgone_seconds_ < cost::sending_seconds(static_cast<double>(bytes_that_follow(order)))) return false;
  forgone_seconds_ = 0;

  order.bounds = bounds_of_shares(call);
  std::optional<Contribution> own;
  try {
    own.emplace(share_->kernel(), call, order);
  } catch (const Error& error) {
    if (error.diagnostic().code != Code::Memory) throw;
    return false;  // One rank needs no copies.
  }
  const std::vector<Report> reports = leader->launch(order, arrays, *share_, *own, launch);
  if (is_verbose()) describe_launch(kernel(), order, reports, runtime::seconds_since(start));
  if (!take_outcome(share_->kernel(), call, reports, *own)) return false;
  learn(call, busy_seconds(reports));
  if (call.cells_done) *call.cells_done += order.bounds.back();
  return true;
}

void DistributedGrid::run(const Call& call, const runtime::Launch& launch) const {
  if (!obstacle_.empty() && !has_told_obstacle_.exchange(true))
    say(fmt::format("{} stays on rank 0: {}", kernel().name, obstacle_));
  if (ranks() == 1) return alone_.run(call, launch);
  const runtime::Clock::time_point start = runtime::Clock::now();
  if (try_to_share(call, launch)) {
    if (launch.timing) launch.timing->run_seconds = runtime::seconds_since(start);
    return;
  }
  alone_.prepare(call);
  const runtime::Clock::time_point compiled = runtime::Clock::now();
  alone_.run(call, launch);
  learn(call, runtime::seconds_since(compiled));
}

}  // namespace percuda::mpi
