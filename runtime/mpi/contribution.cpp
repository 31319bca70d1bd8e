#include "runtime/mpi/contribution.hpp"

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

Contribution::Contribution(const ir::Kernel& kernel, const runtime::Call& call)
    : kernel_(kernel),
      original_(call),
      own_{.shape = call.shape,
           .arrays = call.arrays,
           .whole_grid = call.whole_grid,
           .cells_before = call.cells_before} {
  runtime::copy_written_arrays(own_, kernel, call.arrays.size());
}

void Contribution::run_shares(const runtime::EngineKernel& kernel, std::span<const std::uint64_t> bounds,
                              ShareSource& source, const runtime::Launch& launch) {
  const runtime::Interruption interruption(
      nullptr, std::nullopt, [&] { return !source.is_wanted() || launch.interruption.is_due(); });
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
    } catch (const Error& error) {
      if (source.is_wanted()) report_.failure = {*share, error.diagnostic()};
      source.note_failure();
    }
    launch.interruption.check(kernel_.span);
  }
}

bool Contribution::is_stored_into(std::size_t array) const {
  return own_.arrays[array] && kernel_.arrays[array].written &&
         kernel_.arrays[array].sharing != ir::Sharing::Updated;
}

std::vector<Report> Contribution::collect(World& world, const Order& order) {
  report_.updated.resize(own_.arrays.size());
  for (std::size_t at = 0; at < own_.arrays.size(); ++at) {
    if (own_.arrays[at] == original_.arrays[at]) continue;
    // Ranks that have finished fetch their arrays from a GPU while the others work.
    const std::span<const std::byte> elements = own_.arrays[at]->on_host(Access::Read);
    if (!is_stored_into(at)) report_.updated[at] = text_of(elements);
  }
  wait_for_all(world);
  const std::string own_report = Encoder::encode(report_);
  const Gathered gathered = world.gather(std::as_bytes(std::span(own_report)));
  for (std::size_t at = 0; at < own_.arrays.size(); ++at) {
    if (!is_stored_into(at)) continue;
    changes_.try_emplace(at, world, std::move(own_.arrays[at]),
                         order.parcels[at]->is_all_zeros() ? nullptr : original_.arrays[at].get());
  }
  std::vector<Report> reports;
  reports.reserve(gathered.parts.size());
  for (const auto bytes : gathered.parts) reports.push_back(Decoder().decode<Report>(text_of(bytes)));
  return reports;
}

void Contribution::commit_stores() const {
  for (const auto& [array, changes] : changes_) changes.apply_to(*original_.arrays[array]);
}

}  // namespace percuda::mpi
