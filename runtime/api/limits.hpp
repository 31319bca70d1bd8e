#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "runtime/cache/cache.hpp"
#include "runtime/threads/threads.hpp"
#include "src/support/memory_budget.hpp"

namespace percuda::api {

// What a host allows each call of a kernel. No kernel's text can change it.
struct Limits {
  std::optional<std::size_t> memory_bytes;
  std::optional<int> threads;
  std::optional<std::string> cache_folder;
};

// Puts them in force on this thread, in place of those of any call that it is already making.
class LimitsInForce {
 public:
  explicit LimitsInForce(const Limits& limits)
      : budget_(limits.memory_bytes ? std::make_shared<MemoryBudget>(*limits.memory_bytes) : nullptr),
        memory_(MemoryBudget::enforce(budget_.get())),
        threads_(threads::limit_to(limits.threads)),
        cache_(cache::use_folder(limits.cache_folder ? &*limits.cache_folder : nullptr)) {}

 private:
  std::shared_ptr<MemoryBudget> budget_;
  Restore<MemoryBudget*> memory_;
  Restore<std::optional<int>> threads_;
  Restore<const std::string*> cache_;
};

}  // namespace percuda::api
