#include "src/driver/rank_costs.hpp"

#include <algorithm>
#include <cmath>

namespace percuda::cost {
namespace {

// In seconds.
constexpr double calling_ranks = 2e-3;
constexpr double calling_one_rank = 0.05e-3;
constexpr double byte_on_network = 0.5e-9;
constexpr double hashing_byte = 0.1e-9;
constexpr double shortest_share = 1e-3;

// A stored byte goes out and comes back, and is copied and compared at both ends.
constexpr double trips_of_stored_byte = 4;
// An updated one comes back from every rank, and all must fit one message.
constexpr double most_updated_bytes = 1 << 30;

// For each rank, if all were of the first size or of the last.
constexpr double largest_shares = 4;
constexpr double smallest_shares = 48;
// Fewer leave threads, or a GPU's multiprocessors, idle.
constexpr double least_cells_of_thread = 64;
constexpr double least_cells_on_gpu = 1 << 18;

}  // namespace

double sending_seconds(double bytes) { return bytes * byte_on_network; }

double saving_by_ranks(double seconds, double cells, int ranks, const Traffic& traffic) {
  if (traffic.updated * ranks > most_updated_bytes) return 0;
  const double overhead = calling_ranks + ranks * calling_one_rank + traffic.read * hashing_byte +
                          sending_seconds(trips_of_stored_byte * (traffic.stored + ranks * traffic.updated));
  return seconds - seconds / std::min<double>(ranks, cells) - overhead;
}

// A GPU compiles a schedule for each size of grid, so its shares are all alike.
ShareSizes::ShareSizes(double seconds, double cells, int ranks, std::optional<int> threads) : ranks_(ranks) {
  const double least = std::max({cells / ranks / (threads ? smallest_shares : largest_shares),
                                 threads ? *threads * least_cells_of_thread : least_cells_on_gpu,
                                 cells * shortest_share / seconds});
  least_ = std::min(least, cells / ranks);
}

std::uint64_t ShareSizes::next(double cells_left) const {
  return static_cast<std::uint64_t>(std::ceil(std::max(least_, cells_left / ranks_ / largest_shares)));
}

}  // namespace percuda::cost
