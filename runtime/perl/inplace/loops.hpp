#pragma once

#include "runtime/perl/glue/packed_loop.hpp"

namespace percuda::perl::inplace {

// Counts the work of in-place loops, and hands those that will plainly repay it to packed code, which may run
// them in parallel. Work is counted in ops and not by the clock, so that a program does the same on each run.
class Loops {
 public:
  struct Loop {
    // Compiled code counts these two. When the iterations run out, it calls review_loop.
    IV countdown = 0;
    IV entries = 0;

    IV weight = 1;  // The ops of an iteration, less its inner loops.
    double work = 0;
    double caution = 1;  // It grows each time that packing did not pay.
    bool is_wanted = false;
    std::unique_ptr<PackedLoop> packed;

    // The first and the latest review that found it running, since it was last entered.
    struct Sighting {
      IV review = -1;
      IV entries = 0;
      IV iterations_left = 0;
    };
    Sighting first;
    Sighting latest;
  };

  // By the op that ends an iteration.
  Loop& at(OP* end);
  bool is_due(const OP* end) const;
  // Does PL_op, which ends an iteration, or all the rest of its loop.
  OP* review(pTHX);

  std::chrono::steady_clock::duration time_packed() const { return time_packed_; }

 private:
  void survey_running_loops(pTHX);
  double work_left(Loop& loop, std::optional<IV> iterations_left) const;
  bool run_packed(pTHX_ Loop& loop, OP* end);

  std::unordered_map<const OP*, Loop> loops_;
  IV reviews_ = 0;
  std::chrono::steady_clock::duration time_packed_{};
};

OP* review_loop(pTHX);

}  // namespace percuda::perl::inplace
