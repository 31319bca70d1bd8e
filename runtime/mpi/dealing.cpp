#include "runtime/mpi/dealing.hpp"

#include "runtime/mpi/job.hpp"

namespace percuda::mpi {
namespace {

// A server says one of these to the dealer.
constexpr std::int64_t is_free = 0;
constexpr std::int64_t has_failed = 1;
constexpr std::int64_t withdraws = 2;
// The dealer answers with a share or with the first of these. It sends the second unasked.
constexpr std::int64_t none_is_left = -1;
constexpr std::int64_t stop = -2;

}  // namespace

std::optional<std::int64_t> Dealer::take() {
  const std::int64_t share = next_++;
  return share < end_ ? std::optional(share) : std::nullopt;
}

void Dealer::end_at(std::int64_t share) {
  for (std::int64_t end = end_; share < end && !end_.compare_exchange_weak(end, share);) {
  }
}

void Dealer::deal_to_servers(World& world) {
  std::vector<std::optional<std::int64_t>> held(world.size());
  const auto stop_unwanted = [&] {
    for (int rank = 1; rank < world.size(); ++rank) {
      if (held[rank] < end_.load()) continue;
      world.send(rank, stop);
      held[rank].reset();
    }
  };
  for (int busy = world.size() - 1; busy > 0;) {
    std::optional<Envelope> request;
    wait_until([&] {
      stop_unwanted();
      return (request = world.try_receive()).has_value();
    });
    std::optional<std::int64_t>& share = held[request->sender];
    if (request->word == has_failed && share) end_at(*share + 1);
    share = request->word == withdraws ? std::nullopt : take();
    if (request->word != withdraws) world.send(request->sender, share.value_or(none_is_left));
    if (!share) --busy;
  }
  is_alone_ = true;
}

std::optional<std::int64_t> RemoteDealer::next() {
  world_.send(0, has_failed_ ? has_failed : is_free);
  std::optional<Envelope> answer;
  // A `stop` is for the share that has just ended by itself.
  wait_until([&] { return (answer = world_.try_receive()) && answer->word != stop; });
  return answer->word == none_is_left ? std::nullopt : std::optional(answer->word);
}

bool RemoteDealer::is_wanted() {
  const auto now = std::chrono::steady_clock::now();
  if (is_wanted_ && now >= next_look_) {
    is_wanted_ = !world_.try_receive();
    next_look_ = now + std::chrono::milliseconds(1);
  }
  return is_wanted_;
}

void RemoteDealer::withdraw() { world_.send(0, withdraws); }

}  // namespace percuda::mpi
