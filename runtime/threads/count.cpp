#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <string_view>
#include <thread>

#include "runtime/threads/threads.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::threads {
namespace {

constexpr int most_threads = 4096;

constinit thread_local std::optional<int> limit_of_thread;

int cores_in_affinity_mask() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

// A container often sees all of its host's cores, and is throttled if it uses more than its share.
int cores_in_quota() {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) return most_threads;
  return static_cast<int>(std::clamp<std::int64_t>((quota + period - 1) / period, 1, most_threads));
}

int choose_count() {
  const char* const variable = std::getenv("PERCUDA_THREADS");
  const std::string_view text = variable ? variable : "";
  if (text.empty()) return std::min(cores_in_affinity_mask(), cores_in_quota());
  int wanted = 0;
  if (std::from_chars(text.begin(), text.end(), wanted).ptr != text.end() || wanted < 1 ||
      wanted > most_threads) {
    fail(Code::Option,
         fmt::format("PERCUDA_THREADS is '{}', which is not a whole number from 1 to {}", text, most_threads),
         "unset it to use all cores");
  }
  return wanted;
}

}  // namespace

int count() { return std::min(count_of_process(), limit_of_thread.value_or(most_threads)); }

Restore<std::optional<int>> limit_to(std::optional<int> threads) { return {limit_of_thread, threads}; }

int count_of_process() {
  // No guard of a static, which a fork could leave locked.
  static constinit std::atomic<int> chosen = 0;
  if (int unset = 0; chosen == unset) chosen.compare_exchange_strong(unset, choose_count());
  return chosen;
}

}  // namespace percuda::threads
