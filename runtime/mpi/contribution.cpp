#include "runtime/mpi/contribution.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/mpi/archive.hpp"
#include "runtime/mpi/job.hpp"

namespace percuda::mpi {

using runtime::Access;

runtime::Batch share_of(const runtime::Call& call, std::uint64_t first, std::uint64_t most_cells) {
  runtime::Batch share(call, first, most_cells);
  // The call may itself be a batch of a larger grid.
  if (!call.whole_grid.empty()) share.call().whole_grid = call.whole_grid;
  share.call().cells_before += call.cells_before;
  return share;
}

std::vector<double> wide_totals(const ir::Kernel& kernel, const runtime::Call& call) {
  constexpr std::size_t most_elements = 4096;
  std::vector<double> totals;
  const std::vector<std::optional<ir::Merge>> merges = ir::find_merges(kernel);
  for (std::size_t at = 0; at < call.arrays.size(); ++at) {
    if (!call.arrays[at] || !merges[at] || merges[at]->combiner != Combiner::Sum) continue;
    runtime::Array& array = *call.arrays[at];
    const StorageInfo& type = info(array.storage());
    if (!type.is_integer || type.bytes < sizeof(std::int64_t) || array.size() > most_elements) continue;
    const std::byte* const elements = array.on_host(Access::Read).data();
    for (std::size_t element = 0; element < array.size(); ++element)
      totals.push_back(load_element(array.storage(), elements, element).as_double());
  }
  return totals;
}

Contribution::Contribution(const ir::Kernel& kernel, const runtime::Call& call, const Order& order)
    : kernel_(kernel),
      original_(call),
      own_{.shape = call.shape,
           .arrays = call.arrays,
           .whole_grid = call.whole_grid,
           .cells_before = call.cells_before} {
  for (std::size_t at = 0; at < own_.arrays.size(); ++at) {
    runtime::ArrayPtr& array = own_.arrays[at];
    if (!array || !kernel.arrays[at].written) continue;
    // Fresh zeros take only the pages that this rank's shares reach.
    array = order.parcels[at]->is_all_zeros()
                ? std::make_shared<runtime::Array>(array->storage(), array->shape())
                : array->copy();
  }
}

void Contribution::run_shares(const runtime::EngineKernel& kernel, std::span<const std::uint64_t> bounds,
                              ShareSource& source, const runtime::Launch& launch) {
  const runtime::Interruption interruption(
      nullptr, std::nullopt, [&] { return !source.is_wanted() || launch.interruption.is_due(); });
  std::vector<double> totals = wide_totals(kernel_, own_);
  while (const std::optional<std::int64_t> share = source.next()) {
    const runtime::PrintSink hold = [&](Channel channel, std::string_view text) {
      report_.printed.push_back({*share, channel, std::string(text)});
    };
    try {
      runtime::Batch batch = share_of(own_, bounds[*share], bounds[*share + 1] - bounds[*share]);
      batch.call().print = &hold;
      kernel.prepare(batch.call());
      const runtime::Clock::time_point start = runtime::Clock::now();
      kernel.run(batch.call(), {interruption, launch.stream});
      report_.seconds += runtime::seconds_since(start);
      ++report_.shares;
      if (!totals.empty()) note_movement(totals);
    } catch (const Error& error) {
      if (source.is_wanted()) report_.failure = {*share, error.diagnostic()};
      source.note_failure();
    }
    launch.interruption.check(kernel_.span);
  }
}

void Contribution::note_movement(std::vector<double>& totals) {
  const std::vector<double> before = std::exchange(totals, wide_totals(kernel_, own_));
  double most = 0;
  for (std::size_t at = 0; at < totals.size(); ++at)
    most = std::max(most, std::fabs(totals[at] - before[at]));
  report_.movement += most;
}

bool Contribution::is_stored_into(std::size_t array) const {
  return own_.arrays[array] && kernel_.arrays[array].written &&
         kernel_.arrays[array].sharing != ir::Sharing::Updated;
}

std::vector<Report> Contribution::collect(World& world, const Order& order) {
  report_.updated.resize(own_.arrays.size());
  for (std::size_t at = 0; at < own_.arrays.size(); ++at) {
    if (own_.arrays[at] == original_.arrays[at]) continue;
    // Ranks that have finished do this while the others work.
    if (is_stored_into(at)) {
      changes_.try_emplace(at, std::move(own_.arrays[at]),
                           order.parcels[at]->is_all_zeros() ? nullptr : original_.arrays[at].get());
    } else {
      report_.updated[at] = text_of(own_.arrays[at]->on_host(Access::Read));
    }
  }
  wait_for_all(world);
  const std::string own_report = Encoder::encode(report_);
  const Gathered gathered = world.gather(std::as_bytes(std::span(own_report)));
  for (auto& [array, changes] : changes_) changes.collect(world);
  std::vector<Report> reports;
  reports.reserve(gathered.parts.size());
  for (const auto bytes : gathered.parts) reports.push_back(Decoder().decode<Report>(text_of(bytes)));
  return reports;
}

void Contribution::commit_stores() const {
  for (const auto& [array, changes] : changes_) changes.apply_to(*original_.arrays[array]);
}

}  // namespace percuda::mpi
