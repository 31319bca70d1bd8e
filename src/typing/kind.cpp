#include "src/typing/kind.hpp"

#include <algorithm>

namespace percuda::typing {

Kind join(Kind one, const Kind& other) {
  one.may_be_undef |= other.may_be_undef;
  if (!one.past_end.source) one.past_end = other.past_end;
  if (other.sort == Sort::Nothing) return one;

  const bool clash = one.sort != Sort::Nothing && one.rank != other.rank;
  one.sort = std::max({one.sort, other.sort, clash ? Sort::Mixed : Sort::Nothing});
  one.rank = std::max(one.rank, other.rank);
  one.arrays.insert(one.arrays.end(), other.arrays.begin(), other.arrays.end());
  std::sort(one.arrays.begin(), one.arrays.end());
  one.arrays.erase(std::unique(one.arrays.begin(), one.arrays.end()), one.arrays.end());
  return one;
}

}  // namespace percuda::typing
