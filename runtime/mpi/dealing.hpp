#pragma once

// Shares go out in perl's order, each to the first rank that is free. After an error the later ones are not
// wanted, and the ranks that have them are told to stop.
//
// The dealer's thread may wait milliseconds for a core. So until few shares are left, a server is also given
// the one after its next.

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>

#include "runtime/mpi/world.hpp"

namespace percuda::mpi {

// Where a rank gets its shares.
class ShareSource {
 public:
  virtual ~ShareSource() = default;

  // Nothing once no more are wanted, and then it is not asked again.
  virtual std::optional<std::int64_t> next() = 0;
  // These two are about the latest share.
  virtual bool is_wanted() = 0;
  virtual void note_failure() = 0;
};

// The leader's source.
class Dealer final : public ShareSource {
 public:
  explicit Dealer(std::int64_t shares) : end_(shares) {}

  std::optional<std::int64_t> next() override { return own_ = take(); }
  bool is_wanted() override { return own_ < end_; }
  void note_failure() override { end_at(own_.value() + 1); }

  bool has_dealt() const { return next_ > 0 || is_alone_; }
  // No share from this one on is wanted.
  void end_at(std::int64_t share);
  // Runs beside the others, on a thread of its own, until every server has finished.
  void deal_to_servers(World& world);

 private:
  std::optional<std::int64_t> take();
  // `held` are the server's unfinished shares. False if it is through.
  bool answer(World& world, const Envelope& request, std::deque<std::int64_t>& held);

  std::atomic<std::int64_t> next_ = 0;
  std::atomic<std::int64_t> end_;
  std::atomic<bool> is_alone_ = false;  // Every server has finished.
  std::optional<std::int64_t> own_;
};

// A server's source.
class RemoteDealer final : public ShareSource {
 public:
  explicit RemoteDealer(World& world) : world_(world) {}

  std::optional<std::int64_t> next() override;
  bool is_wanted() override;
  void note_failure() override;
  // Instead of `next`, for a rank that cannot run the grid.
  void withdraw();

 private:
  void read_messages();

  World& world_;
  std::deque<std::int64_t> given_;
  std::int64_t share_ = 0;
  std::int64_t end_ = INT64_MAX;  // Of the shares that are wanted.
  bool has_failed_ = false;
  std::chrono::steady_clock::time_point next_look_;
};

}  // namespace percuda::mpi
