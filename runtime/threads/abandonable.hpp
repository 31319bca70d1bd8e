#pragma once

// Clang and NVRTC cannot be stopped. Under a Deadline they run on a thread of their own, which the caller can
// leave to finish alone. The process then waits for that thread before it exits or forks.

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>

namespace percuda::threads {

// `work` must own all that it uses. What it throws is passed on. Once it is abandoned, its own Deadline::poll
// throws too.
void run_abandonable(std::function<void()> work);

// The same, for work that has a result.
template <class Work>
auto result_of_abandonable(Work work) {
  auto result = std::make_shared<std::optional<decltype(work())>>();
  run_abandonable([result, work = std::move(work)] { result->emplace(work()); });
  return std::move(**result);
}

// Runs the jobs on the process's threads, and returns when all have ended. This thread's Deadline holds for
// them all. The first exception is passed on.
void compile_side_by_side(std::span<const std::function<void()>> jobs);

// If so, `exit` will have to wait.
bool has_abandoned_work();

}  // namespace percuda::threads
