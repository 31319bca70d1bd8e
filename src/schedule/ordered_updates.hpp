#pragma once

// The shared updates of fractions whose order shows in the result. Cells only compute their terms, which are
// then folded in the serial loop's order.

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "src/ir/ir.hpp"
#include "src/prelude/ordered_sum.hpp"

namespace percuda::schedule {

// Updates of one array by one operation, whose terms form one sequence.
struct TermSequence {
  struct Site {
    ir::VariableId old;  // Of the Update.
    ir::ExprPtr term;    // An F64.
    ir::Block checks;    // Those that the cell still makes.
  };

  ir::ArrayId array;
  pc::ordered::Operation operation;
  bool is_single = false;
  // Of the one element that all cells update, in terms of what is set outside the nest. Else null.
  ir::ExprPtr row;
  ir::ExprPtr index;
  std::vector<Site> sites;  // In program order.
  bool repeats = false;     // A site is in a loop, so the number of a cell's terms is not known.

  bool is_keyed() const { return !row; }
  // Null if the statement is no Update of this sequence.
  const Site* site_of(const ir::Stmt& stmt) const;
};

// List::Util's `max` forgets all that came before a NaN. Without one, its order does not matter.
enum class Extremes { Unordered, Ordered };

// None under `fast`. Nothing if the updates cannot be put off, as when a cell may read what it has updated:
// only running the cells one after another gives perl's bits then.
std::optional<std::vector<TermSequence>> find_term_sequences(const ir::Kernel& kernel,
                                                             const ir::Parallel& nest, Extremes extremes);

// Whether the threads of one launch can fold these between the nests of a time loop.
bool suit_time_loop(const ir::Kernel& kernel, const std::vector<TermSequence>& sequences);
// Whether its cells need no help to give the serial loop's bits.
bool keeps_order_by_itself(const ir::Kernel& kernel, bool is_for_gpu, Extremes extremes);
ir::Kernel for_one_thread(ir::Kernel kernel);

// Makes the kernel fail with this message where a NaN would make the order of an extreme matter. Says whether
// it has such a place.
bool check_extremes_for_nan(ir::Kernel& kernel);
inline constexpr std::string_view nan_in_extreme = "a shared `min` or `max` meets NaN";
// Those in which a second run would see what the first had done.
std::vector<ir::ArrayId> arrays_to_restore(const ir::Kernel& kernel);

}  // namespace percuda::schedule
