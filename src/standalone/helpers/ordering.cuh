#pragma once

// What keeps perl's answer where cells share elements.

#include <set>

#include "src/prelude/ordered_sum.cuh"
#include "src/standalone/helpers/call.cuh"

namespace pc {

template <class Real, bool WritesSums, class Term, class Element>
__global__ void __launch_bounds__(256, 2)
    sum_in_order(const Term* terms, u64 count, Element* total, ordered::PrefixSums prefix, Board* board,
                 u64 most_terms) {
  GridBarrier grid(board);
  ordered::GridFold<Real, Term> fold(grid, reinterpret_cast<u8*>(board + 1), most_terms);
  const Real sum = fold.template sum<WritesSums>(terms, count, static_cast<Real>(*total), prefix);
  if (blockIdx.x == 0 && threadIdx.x == 0) ordered::put_total(*total, sum);
}

// Adds neighbouring elements to the total, with the rounding of a serial loop that adds in `Real`.
template <class Real, bool WritesSums = false, class Term, class Element>
void add_in_order(Call& call, const Term* terms, u64 count, Element* total, ordered::PrefixSums prefix = {}) {
  if (!call.workspace()) return;
  const u64 most_terms = std::min(count, longest_round_of_sum);
  call.launch_together(sum_in_order<Real, WritesSums, Term, Element>,
                       ordered::nodes_over(most_terms, ordered::groups), 256, terms, count, total, prefix,
                       &call.workspace()->board, most_terms);
}

// The sizes and numbers for which an inspector has found nothing wrong.
class Verdicts {
 public:
  template <class... Numbers>
  bool is_safe(Numbers... numbers) {
    asked_ = {fault_value(numbers).bits...};
    return safe_.count(asked_) > 0;
  }

  // Of those that `is_safe` was last asked about.
  void note_as_safe() {
    if (safe_.size() >= 1024) safe_.clear();
    safe_.insert(asked_);
  }

 private:
  std::vector<u64> asked_;
  std::set<std::vector<u64>> safe_;
};

}  // namespace pc
