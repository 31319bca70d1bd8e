#pragma once

// A host's limit on the memory that one call takes for data. Whatever grows at a kernel's bidding is charged
// to the budget of the call that its thread is making, if there is one.

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>

#include "src/support/restore.hpp"

namespace percuda {

// Threads may share it.
class MemoryBudget : public std::enable_shared_from_this<MemoryBudget> {
 public:
  explicit MemoryBudget(std::size_t limit) : limit_(limit) {}

  // Of this thread, or null.
  static MemoryBudget* current() { return in_force; }
  // Puts a budget, or none, in force on this thread for as long as the result lives.
  static Restore<MemoryBudget*> enforce(MemoryBudget* budget) { return {in_force, budget}; }
  // Charges the current one for what is never given back. Throws Code::Memory.
  static void spend(std::size_t bytes) {
    if (in_force && !in_force->try_take(bytes)) in_force->refuse();
  }

  std::size_t limit() const { return limit_; }
  bool try_take(std::size_t bytes);
  void give_back(std::size_t bytes) { used_ -= bytes; }
  std::string complaint() const;
  [[noreturn]] void refuse() const;

 private:
  static inline constinit thread_local MemoryBudget* in_force = nullptr;

  std::size_t limit_;
  std::atomic<std::size_t> used_ = 0;
};

// What one owner of memory has taken from the budget that was current when it was made.
class MemoryCharge {
 public:
  MemoryCharge() : budget_(MemoryBudget::current() ? MemoryBudget::current()->shared_from_this() : nullptr) {}
  MemoryCharge(const MemoryCharge&) = delete;
  MemoryCharge& operator=(const MemoryCharge&) = delete;
  ~MemoryCharge() { try_resize(0); }

  // Null if there is no limit.
  const MemoryBudget* budget() const { return budget_.get(); }
  bool try_resize(std::size_t bytes) { return !budget_ || settle(bytes); }

 private:
  bool settle(std::size_t bytes);

  std::shared_ptr<MemoryBudget> budget_;
  std::size_t bytes_ = 0;
};

}  // namespace percuda
