#pragma once

#include <cstdint>

#include "runtime/engine/native.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::runtime {

// Some cells of a call that follow each other in perl's order and form a box.
class Batch {
 public:
  // It starts at `first`, and has at least one cell and at most `most_cells`.
  Batch(const Call& whole, std::uint64_t first, std::uint64_t most_cells);

  std::uint64_t cells() const { return product_of(call_.shape.grid); }
  // For a kernel that schedule::over_a_box has made.
  Call& call() { return call_; }

 private:
  Call call_;
};

// Gives a call the array of that number, which may be one that a pass has added to its kernel.
void put_array(Call& call, ir::ArrayId id, ArrayPtr array);
// Replaces the call's arrays that the kernel writes, of the first `count`, with copies.
void copy_written_arrays(Call& call, const ir::Kernel& kernel, std::size_t count);
// Calls `run`, which runs a slice of a kernel. False if a cell fails, as one will in the whole kernel too.
bool run_slice(FunctionRef<void()> run);

}  // namespace percuda::runtime
