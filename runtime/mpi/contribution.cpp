#include "runtime/mpi/contribution.hpp"

#include <cstring>

#include "runtime/mpi/archive.hpp"
#include "runtime/mpi/job.hpp"
#include "runtime/threads/threads.hpp"

namespace percuda::mpi {
namespace {

using runtime::Access;

// Flips those bits of the target that are set in the mask.
void flip_bits(runtime::Array& target, runtime::Array& mask) {
  using Words [[gnu::vector_size(16)]] = std::uint64_t;
  constexpr std::int64_t grain = 1 << 20;
  std::byte* const bytes = target.on_host(Access::Write).data();
  const std::span<const std::byte> flips = mask.on_host(Access::Read);
  threads::for_each_chunk(std::ssize(flips), grain, [&](std::size_t at, std::size_t end, int /*slot*/) {
    for (Words one, other; at + sizeof one <= end; at += sizeof one) {
      std::memcpy(&one, bytes + at, sizeof one);
      std::memcpy(&other, &flips[at], sizeof other);
      one ^= other;
      std::memcpy(bytes + at, &one, sizeof one);
    }
    for (; at < end; ++at) bytes[at] ^= flips[at];
  });
}

}  // namespace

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
    if (is_stored_into(at)) {
      if (!order.parcels[at]->is_all_zeros()) flip_bits(*own_.arrays[at], *original_.arrays[at]);
    } else if (own_.arrays[at] != original_.arrays[at]) {
      const std::span<const std::byte> elements = own_.arrays[at]->on_host(Access::Read);
      report_.updated[at].assign(reinterpret_cast<const char*>(elements.data()), elements.size());
    }
  }
  wait_for_all(world);
  std::vector<Report> reports;
  for (const std::string& bytes : world.gather(Encoder::encode(report_)))
    reports.push_back(Decoder().decode<Report>(bytes));
  for (std::size_t at = 0; at < own_.arrays.size(); ++at) {
    if (is_stored_into(at)) world.reduce_by_or(own_.arrays[at]->on_host(Access::Write));
  }
  return reports;
}

void Contribution::commit_stores() {
  for (std::size_t at = 0; at < own_.arrays.size(); ++at) {
    if (is_stored_into(at)) flip_bits(*original_.arrays[at], *own_.arrays[at]);
  }
}

}  // namespace percuda::mpi
