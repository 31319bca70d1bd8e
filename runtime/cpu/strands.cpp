#include "runtime/cpu/strands.hpp"

#include <algorithm>
#include <bit>

#include "runtime/array/array.hpp"
#include "runtime/cpu/boxes.hpp"
#include "src/emit/cpu_folds.hpp"

namespace percuda::cpu {
namespace {

// If the order does not matter, each span is as long as it may be.
pc::Tree tree_for(bool follow_tree, std::span<const std::int64_t> grid, std::uint64_t wanted) {
  const pc::u64 cells = runtime::product_of(grid);
  if (follow_tree) return pc::Tree::of(cells);
  return {cells, cells <= pc::Tree::lanes * wanted ? 1 : (cells - 1) / (pc::Tree::lanes * wanted) + 1};
}

}  // namespace

std::vector<CompiledFold> find_folds(const jit::Code& code, const std::vector<schedule::Fold>& folds) {
  std::vector<CompiledFold> compiled;
  compiled.reserve(folds.size());
  for (const schedule::Fold& fold : folds) {
    const Number identity = fold.identity()->as<ir::Constant>()->value;
    compiled.push_back({code.function<pc::u64(pc::u64*, pc::u64)>(emit::name_of_cpu_fold(compiled.size())),
                        identity.is_integer() ? static_cast<pc::u64>(identity.as_integer())
                                              : std::bit_cast<pc::u64>(identity.as_double()),
                        fold.type});
  }
  return compiled;
}

Strands::Strands(std::span<const CompiledFold> folds, bool follow_tree, std::span<const std::int64_t> grid,
                 std::int64_t wanted)
    : folds_(folds),
      grid_(grid),
      tree_(tree_for(follow_tree, grid, wanted)),
      width_(std::clamp<pc::u64>(std::bit_ceil(tree_.spans(1) / wanted), ir::gang_size, pc::Tree::lanes)),
      spans_(tree_.spans(width_)),
      padded_spans_(std::max<std::uint64_t>(std::bit_ceil<std::uint64_t>(spans_), ir::gang_size)),
      partials_(identities(padded_spans_)) {}

std::vector<pc::u64> Strands::identities(std::uint64_t count) const {
  std::vector<pc::u64> words;
  words.reserve(count * folds_.size());
  for (const CompiledFold& fold : folds_) words.insert(words.end(), count, fold.identity);
  return words;
}

void Strands::fold_span(std::int64_t span, std::vector<pc::u64>& strands,
                        FunctionRef<bool(const runtime::Box&, std::uint64_t)> run) {
  const std::uint64_t end = tree_.end_cell(span * width_);
  bool goes_on = true;
  for (std::uint64_t first = first_cell(span); first < end && goes_on; first += pc::Tree::lanes) {
    for_each_box_of_cells(grid_, first, std::min(first + width_, end),
                          [&](const runtime::Box& box) { goes_on &= run(box, first); });
  }
  for (std::size_t at = 0; at < folds_.size(); ++at) {
    partials_[at * padded_spans_ + span] = folds_[at].fold(&strands[at * width_], width_);
  }
}

Number Strands::take_total(std::size_t fold) {
  const pc::u64 bits = folds_[fold].fold(&partials_[fold * padded_spans_], padded_spans_);
  if (folds_[fold].type == ir::Primitive::F64) return Number::fraction(std::bit_cast<double>(bits));
  return Number::integer(folds_[fold].type == ir::Primitive::I64 ? Int128{static_cast<pc::i64>(bits)}
                                                                 : Int128{bits});
}

}  // namespace percuda::cpu
