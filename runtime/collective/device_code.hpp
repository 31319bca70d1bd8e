#pragma once

// The CUDA text of each primitive, for one type. It needs no header, so NVRTC takes a fraction of a second.

#include <cstddef>
#include <string>

#include "src/prelude/ordered_sum.hpp"
#include "src/support/storage.hpp"

namespace percuda::collective {

std::string scan_code(Storage values, bool sums_are_fractions);
std::string sort_code(std::size_t key_bytes, std::size_t count_bytes);

struct SumTypes {
  Storage element;
  Storage arithmetic;
  Storage terms;
  bool writes_sums;
};

std::string ordered_sum_code(const SumTypes& types);
std::string segmented_fold_code(Storage element, bool is_single, pc::ordered::Operation operation);

}  // namespace percuda::collective
