#pragma once

// Shares go out in perl's order, each to the first rank that is free. After an error the later ones are not
// wanted, and the ranks that have them are told to stop.

#include <atomic>
#include <chrono>
#include <cstdint>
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
  void note_failure() override { has_failed_ = true; }
  // Instead of `next`, for a rank that cannot run the grid.
  void withdraw();

 private:
  World& world_;
  bool has_failed_ = false;
  bool is_wanted_ = true;
  std::chrono::steady_clock::time_point next_look_;
};

}  // namespace percuda::mpi
