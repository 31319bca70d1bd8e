#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/array/array.hpp"
#include "src/analysis/call_shape.hpp"
#include "src/ir/ir.hpp"

namespace percuda::runtime {

using Clock = std::chrono::steady_clock;

// What may end a call early.
class Interruption {
 public:
  Interruption(const std::atomic<bool>* cancelled, std::optional<double> timeout_seconds)
      : cancelled_(cancelled),
        timeout_seconds_(timeout_seconds),
        start_(timeout_seconds ? Clock::now() : Clock::time_point{}) {}

  bool is_possible() const { return cancelled_ || timeout_seconds_; }
  bool is_due() const;
  // Code::Interrupted, at the kernel.
  Diagnostic error_at(Span kernel) const;
  [[noreturn]] void raise(Span kernel) const { throw Error(error_at(kernel)); }
  void check(Span kernel) const {
    if (is_due()) raise(kernel);
  }

 private:
  const std::atomic<bool>* cancelled_;
  std::optional<double> timeout_seconds_;
  Clock::time_point start_;
};

class Heap;
using PrintSink = std::function<void(Channel, std::string_view)>;

// A call's values, as one typed kernel wants them.
struct Call {
  ir::CallShape shape;
  std::vector<ArrayPtr> arrays;  // By the kernel's array; null for its own.
  const PrintSink* print = nullptr;
  Heap* heap = nullptr;  // Of a plain kernel. An input that is a list is its address.
  std::atomic<std::uint64_t>* cells_done = nullptr;  // Counted if someone is watching.
};

// Has the heap of the call, if it has one, heed the interruption while the kernel runs.
void watch_heap(const Call& call, const Interruption& interruption, Span kernel);

inline Access access_for(const ir::Array& array) { return array.written ? Access::Write : Access::Read; }

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace percuda::runtime
