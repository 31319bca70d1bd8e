#include "runtime/threads/abandonable.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <future>
#include <thread>

#include "runtime/threads/threads.hpp"
#include "runtime/threads/workers.hpp"
#include "src/support/deadline.hpp"

namespace percuda::threads {
namespace {

constexpr std::chrono::milliseconds between_polls(2);

constinit std::atomic<int> running_jobs = 0;

[[maybe_unused]] const int forgetting_jobs_in_child =
    pthread_atfork(nullptr, nullptr, [] { running_jobs = 0; });

struct Job {
  explicit Job(std::function<void()> work) : task(std::move(work)) { ++running_jobs; }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() { --running_jobs; }

  std::packaged_task<void()> task;
  std::atomic<bool> is_abandoned = false;
};

// A compiler would crash if its library's static objects were destroyed under it. Registered now, this runs
// before their destructors.
void have_exit_wait() {
  std::atexit([] {
    while (has_abandoned_work()) std::this_thread::sleep_for(between_polls);
  });
}

}  // namespace

void run_abandonable(std::function<void()> work) {
  if (!Deadline::is_set()) return work();
  const auto job = std::make_shared<Job>(std::move(work));
  std::future<void> outcome = job->task.get_future();
  const bool has_started = start_thread([job] {
    const Deadline deadline(&job->is_abandoned, std::nullopt);
    job->task();
  });
  if (!has_started) job->task();
  try {
    while (outcome.wait_for(between_polls) != std::future_status::ready) Deadline::poll();
  } catch (const DeadlinePassed&) {
    job->is_abandoned = true;
    have_exit_wait();
    throw;
  }
  outcome.get();
}

void compile_side_by_side(std::span<const std::function<void()>> jobs) {
  std::atomic<bool> has_passed = false;
  const std::atomic<bool>* const signal = Deadline::is_set() ? &has_passed : nullptr;
  const auto look = [&] {
    try {
      Deadline::poll();
    } catch (const DeadlinePassed&) {
      has_passed = true;
    }
  };
  const auto run = [&](std::int64_t job, std::int64_t /*end*/, int slot) {
    if (slot == 0) return jobs[job]();
    const Deadline deadline(signal, std::nullopt);
    jobs[job]();
  };
  for_each_chunk(std::ssize(jobs), 1, run, Dealing::InOrder, look);
}

bool has_abandoned_work() { return running_jobs > 0; }

}  // namespace percuda::threads
