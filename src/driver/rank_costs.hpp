#pragma once

// The cost model for the ranks of an MPI job. docs/contributing/parallel-loops.md gives it as a formula.

#include <cstdint>
#include <optional>

namespace percuda::cost {

// The bytes of a grid's arrays, by what its cells do to them.
struct Traffic {
  double read = 0;
  double stored = 0;
  double updated = 0;
};

// What sharing saves on a launch that takes one rank that long, if the others have the arrays that it only
// reads. It may be negative.
double saving_by_ranks(double seconds, double cells, int ranks, const Traffic& traffic);
double sending_seconds(double bytes);

// What cells with loops are taken to need until they have been timed, as their data may decide it.
inline constexpr double untimed_loops = 0.1;

// Large shares come first, as they run most efficiently, and small ones even out the end.
class ShareSizes {
 public:
  // `threads` are those of one rank; nothing for a GPU.
  ShareSizes(double seconds, double cells, int ranks, std::optional<int> threads);

  std::uint64_t next(double cells_left) const;

 private:
  double ranks_;
  double least_;
};

}  // namespace percuda::cost
