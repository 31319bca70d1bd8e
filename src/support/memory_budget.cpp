#include "src/support/memory_budget.hpp"

#include <fmt/core.h>

#include "src/support/diagnostic.hpp"

namespace percuda {

bool MemoryBudget::try_take(std::size_t bytes) {
  std::size_t used = used_;
  while (bytes <= limit_ - used) {
    if (used_.compare_exchange_weak(used, used + bytes)) return true;
  }
  return false;
}

std::string MemoryBudget::complaint() const {
  return fmt::format("out of memory: the call needs more than its limit of {} bytes", limit_);
}

void MemoryBudget::refuse() const { fail(Code::Memory, complaint()); }

bool MemoryCharge::settle(std::size_t bytes) {
  if (bytes > bytes_ && !budget_->try_take(bytes - bytes_)) return false;
  if (bytes < bytes_) budget_->give_back(bytes_ - bytes);
  bytes_ = bytes;
  return true;
}

}  // namespace percuda
