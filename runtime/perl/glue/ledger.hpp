#pragma once

#include "runtime/perl/glue/data_facts.hpp"

namespace percuda::perl {

struct CallCosts;

// Work is counted in ops and not by the clock, so that a program does the same on each run. In-place code
// takes as long over this much as a packed run takes to begin and end.
inline constexpr double work_to_pack = 2e5;
// What packing a scalar costs.
inline constexpr double work_per_scalar = 24;

// For tests: all that can be packed is, at once.
bool is_eager_to_pack();

// What a loop or a sub has done in place, set against what it would cost to compile it whole.
class Ledger {
 public:
  void add_work(double work) { work_ += work; }
  double work() const { return work_; }
  // The work that repays a compile.
  double price() const;

  // Call it once the code has been read. True if that has put the price up.
  bool weigh(const DataFacts& facts);
  // Of the packed run that is about to begin.
  void expect(double work) { expected_work_ = work; }
  // Whether that run was quicker than in-place code would have been.
  bool has_paid(const CallCosts& costs);
  // After one that failed or did not pay, the count begins again, towards a higher price.
  void write_off();

 private:
  double work_ = 0;
  double back_off_ = 1;
  double size_factor_ = 1;
  std::optional<double> expected_work_;
};

}  // namespace percuda::perl
