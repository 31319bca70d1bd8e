#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/engine/call.hpp"
#include "src/analysis/merges.hpp"

namespace percuda::cpu {

using ir::Merge;

// Whether a copy for each thread is cheaper than atomic updates of the one array.
bool is_worth_copying(const runtime::Array& array);

// Whether it holds several I64 counts that are all within 2**62 of zero. It is not looked at unless the grid
// repays that.
bool has_headroom(runtime::Array& array, std::span<const std::int64_t> grid);

// Combines into the array what each thread did to its copy. An element that one thread alone changed gets
// exactly its value. Throws Code::DoesNotFit.
void merge_copies(const Merge& merge, runtime::Array& array, const std::vector<runtime::ArrayPtr>& copies);

}  // namespace percuda::cpu
