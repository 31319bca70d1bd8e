#pragma once

#include "runtime/perl/glue/packed_loop.hpp"
#include "runtime/perl/glue/restart.hpp"

namespace percuda::perl::inplace {

// Counts the work of in-place code, and hands the loops and calls that will plainly repay it to packed code,
// which may run them in parallel.
class Loops {
 public:
  struct Loop {
    // Compiled code counts these two. When the iterations run out, it calls review_loop.
    IV countdown = 0;
    IV entries = 0;

    IV weight = 1;  // The ops of an iteration, less its inner loops.
    Ledger ledger;
    double outlook = 0;  // The work that would repay a compile, as of the latest review.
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

  // By the op that ends an iteration. A call that is not inlined counts as one too, for the sake of
  // recursion, and so does each comparison of a sort.
  Loop& at(OP* end);
  bool is_due(const OP* end) const;
  // Does PL_op, which ends an iteration, or all the rest of its loop.
  OP* review(pTHX);

  std::chrono::steady_clock::duration time_packed() const { return time_packed_; }

 private:
  OP* attribute_work(pTHX);
  Loop* loop_in(pTHX_ const PERL_CONTEXT* cx);
  double work_left(Loop& loop, std::optional<IV> iterations_left) const;
  bool run_packed(pTHX_ Loop& loop, OP* end);

  std::unordered_map<const OP*, Loop> loops_;
  IV reviews_ = 0;
  std::vector<Restarts::Forecast> forecasts_;  // Not a local, since a restart may die.
  std::chrono::steady_clock::duration time_packed_{};
};

OP* review_loop(pTHX);
// Does PL_op, which is a sort.
OP* count_and_sort(pTHX);

}  // namespace percuda::perl::inplace
