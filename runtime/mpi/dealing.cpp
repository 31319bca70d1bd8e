#include "runtime/mpi/dealing.hpp"

#include <algorithm>
#include <utility>

#include "runtime/mpi/job.hpp"

namespace percuda::mpi {
namespace {

// A server says one of these to the dealer.
constexpr std::int64_t is_free = 0;
constexpr std::int64_t has_failed = 1;
constexpr std::int64_t withdraws = 2;
// The dealer sends shares, and at last this.
constexpr std::int64_t none_is_left = -1;
// A word below that tells from which share on none is wanted. This turns either into the other.
constexpr std::int64_t mirrored(std::int64_t word) { return -2 - word; }

}  // namespace

std::optional<std::int64_t> Dealer::take() {
  const std::int64_t share = next_++;
  return share < end_ ? std::optional(share) : std::nullopt;
}

void Dealer::end_at(std::int64_t share) {
  for (std::int64_t end = end_; share < end && !end_.compare_exchange_weak(end, share);) {
  }
}

bool Dealer::answer(World& world, const Envelope& request, std::deque<std::int64_t>& held) {
  if (request.word == withdraws) return false;
  if (!held.empty()) {
    if (request.word == has_failed) end_at(held.front() + 1);
    held.pop_front();
  }
  const std::size_t wanted = end_ - next_ > std::int64_t{2} * world.size() ? 2 : 1;
  while (held.size() < wanted) {
    const std::optional<std::int64_t> share = take();
    if (!share) break;
    world.send(request.sender, held.emplace_back(*share));
  }
  if (held.empty()) world.send(request.sender, none_is_left);
  return !held.empty();
}

void Dealer::deal_to_servers(World& world) {
  std::vector<std::deque<std::int64_t>> held(world.size());
  std::int64_t known_end = INT64_MAX;
  const auto stop_unwanted = [&] {
    const std::int64_t end = end_;
    if (std::exchange(known_end, end) == end) return;
    for (int rank = 1; rank < world.size(); ++rank) {
      if (!held[rank].empty() && held[rank].back() >= end) world.send(rank, mirrored(end));
    }
  };
  for (int busy = world.size() - 1; busy > 0;) {
    std::optional<Envelope> request;
    wait_until([&] {
      stop_unwanted();
      return (request = world.try_receive()).has_value();
    });
    if (!answer(world, request.value(), held[request->sender])) --busy;
  }
  is_alone_ = true;
}

void RemoteDealer::read_messages() {
  while (const std::optional<Envelope> message = world_.try_receive()) {
    if (message->word < none_is_left) {
      end_ = std::min(end_, mirrored(message->word));
    } else {
      given_.push_back(message->word);
    }
  }
}

std::optional<std::int64_t> RemoteDealer::next() {
  do {
    world_.send(0, std::exchange(has_failed_, false) ? has_failed : is_free);
    wait_until([&] {
      read_messages();
      return !given_.empty();
    });
    share_ = given_.front();
    given_.pop_front();
  } while (share_ >= end_);
  return share_ == none_is_left ? std::nullopt : std::optional(share_);
}

bool RemoteDealer::is_wanted() {
  if (const auto now = std::chrono::steady_clock::now(); now >= next_look_) {
    read_messages();
    next_look_ = now + std::chrono::milliseconds(1);
  }
  return share_ < end_;
}

void RemoteDealer::note_failure() {
  has_failed_ = true;
  end_ = std::min(end_, share_ + 1);
}

void RemoteDealer::withdraw() { world_.send(0, withdraws); }

}  // namespace percuda::mpi
