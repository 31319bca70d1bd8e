#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/engine/native.hpp"
#include "runtime/jit/jit.hpp"
#include "src/prelude/tree.hpp"
#include "src/schedule/cpu_reductions.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::cpu {

// One reduction's compiled fold. See emit/cpu_folds.hpp.
struct CompiledFold {
  pc::u64 (*fold)(pc::u64* strands, pc::u64 count);
  pc::u64 identity;
  ir::Primitive type;
};

std::vector<CompiledFold> find_folds(const jit::Code& code, const std::vector<schedule::Fold>& folds);

// The reductions of one call. Threads take spans of the tree's strands, and each span leaves a partial total.
class Strands {
 public:
  // There are at least about as many spans as wanted, if the grid allows.
  Strands(std::span<const CompiledFold> folds, bool follow_tree, std::span<const std::int64_t> grid,
          std::int64_t wanted);

  std::int64_t spans() const { return spans_; }
  std::uint64_t first_cell(std::int64_t span) const { return tree_.first_cell(span * width_); }
  // For one thread: a span's strands for each fold, one after another.
  std::vector<pc::u64> new_strands() const { return identities(width_); }

  // `run` gets each box of the span's cells, and the cell whose strand is the first. It gives whether to go
  // on.
  void fold_span(std::int64_t span, std::vector<pc::u64>& strands,
                 FunctionRef<bool(const runtime::Box&, std::uint64_t)> run);
  // Once all spans are folded.
  Number take_total(std::size_t fold);

 private:
  std::vector<pc::u64> identities(std::uint64_t count) const;

  std::span<const CompiledFold> folds_;
  std::span<const std::int64_t> grid_;
  pc::Tree tree_;
  std::uint64_t width_;  // Of a span.
  std::int64_t spans_;
  std::uint64_t padded_spans_;
  std::vector<pc::u64> partials_;  // By fold, then by span.
};

}  // namespace percuda::cpu
