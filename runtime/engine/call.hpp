#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "runtime/array/array.hpp"
#include "src/analysis/call_shape.hpp"
#include "src/ir/ir.hpp"
#include "src/prelude/drand48.hpp"

namespace percuda::runtime {

using Clock = std::chrono::steady_clock;

// What may end a call early.
class Interruption {
 public:
  // `should_stop` is asked only on the thread that makes this.
  Interruption(const std::atomic<bool>* cancelled, std::optional<double> timeout_seconds,
               std::function<bool()> should_stop = {})
      : cancelled_(cancelled),
        timeout_seconds_(timeout_seconds),
        should_stop_(std::move(should_stop)),
        start_(timeout_seconds ? Clock::now() : Clock::time_point{}) {}

  // Counts time that was spent before this was made.
  void charge(double seconds) {
    start_ -= std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
  }
  bool is_possible() const { return cancelled_ || timeout_seconds_ || should_stop_; }
  // Whether the caller's thread must go on calling `is_due` while it waits for others.
  bool needs_caller() const { return static_cast<bool>(should_stop_); }
  bool is_due() const;
  // Code::Interrupted, at the kernel.
  Diagnostic error_at(Span kernel) const;
  [[noreturn]] void raise(Span kernel) const { throw Error(error_at(kernel)); }
  void check(Span kernel) const {
    if (is_due()) raise(kernel);
  }

 private:
  bool is_cancelled() const { return (cancelled_ && cancelled_->load()) || was_told_to_stop_; }

  const std::atomic<bool>* cancelled_;
  std::optional<double> timeout_seconds_;
  std::function<bool()> should_stop_;
  std::thread::id caller_ = std::this_thread::get_id();
  mutable std::atomic<bool> was_told_to_stop_ = false;
  Clock::time_point start_;
};

class Heap;
class Snapshots;
using PrintSink = std::function<void(Channel, std::string_view)>;

// A call's values, as one typed kernel wants them.
struct Call {
  ir::CallShape shape;
  std::vector<ArrayPtr> arrays;  // By the kernel's array; null for its own.
  const PrintSink* print = nullptr;
  Heap* heap = nullptr;  // Of a plain kernel. An input that is a list is its address.
  std::atomic<std::uint64_t>* cells_done = nullptr;  // Counted if someone is watching.
  // If the call's grid is a batch of neighbouring cells of this one, errors name their cells in that.
  std::span<const std::int64_t> whole_grid;
  std::uint64_t cells_before = 0;
  mutable pc::Generator generator = {};  // Starts at the seed. A plain kernel keeps it up to date.
  Snapshots* snapshots = nullptr;        // If it has arrays to save before it changes them.
  // If set, a run that fails a guard leaves it here and returns.
  std::optional<Diagnostic>* failed_guard = nullptr;

  bool has_failed_guard() const { return failed_guard && failed_guard->has_value(); }
  // Throws, unless the failure is of a guard that the caller takes as a value.
  void end_with(Diagnostic failure) const;
};

// Has the heap of the call, if it has one, heed the interruption while the kernel runs.
void watch_heap(const Call& call, const Interruption& interruption, Span kernel);

inline Access access_for(const ir::Array& array) { return array.written ? Access::Write : Access::Read; }

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace percuda::runtime
