#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "src/analysis/races.hpp"
#include "src/ir/block.hpp"

namespace percuda::interp {

// Finds the races of a block-level kernel, and its reads of shared memory that nothing has written. Two
// threads' uses of an element are in order only if the threads are of one block, with a barrier between the
// uses.
class ThreadWatch {
 public:
  ThreadWatch(const ir::Kernel& kernel, const ir::CallShape& call);

  static bool is_needed_for(const ir::Array& array) {
    return array.role == ir::Array::Role::Shared || array.sharing == ir::Sharing::Unproved;
  }

  void start_block(std::uint64_t block);
  void pass_barrier() { ++phase_; }
  // Throws Code::Race. False if it is a read of what is unwritten: the thread cannot go on, but the others
  // should, as one of them may yet write it and so show that a barrier is missing.
  bool note(ir::ArrayId array, std::int64_t offset, int thread, const ir::Touch& touch);
  // The error of the first such read.
  const std::optional<Diagnostic>& unwritten_read() const { return unwritten_read_; }

 private:
  struct Use {
    ir::Touch::Mode mode;
    Combiner combiner;
    int thread;
    std::uint64_t block;
    std::uint64_t phase;  // Counts blocks and barriers.
    const Span* span;
  };
  using Uses = std::vector<Use>;

  static bool commute(const Use& one, const Use& other);
  static void remember(Uses& uses, const Use& use);
  [[noreturn]] void fail_race(ir::ArrayId array, std::int64_t offset, const Use& earlier,
                              const Use& later) const;
  std::string element(ir::ArrayId array, std::int64_t offset) const;

  const ir::Kernel& kernel_;
  const ir::CallShape& call_;
  ir::ThreadNames names_;
  std::vector<std::vector<Uses>> uses_;  // By array, then by element.
  std::uint64_t block_ = 0;
  std::uint64_t phase_ = 0;
  std::optional<Diagnostic> unwritten_read_;
};

}  // namespace percuda::interp
