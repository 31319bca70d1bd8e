#include "src/percudac/difference_picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "runtime/values/lists.hpp"

namespace percuda::cli {
namespace {

struct ArrayPair {
  Argument found;
  Argument reference;
  Storage unit;
  std::tuple<std::size_t, std::size_t, std::size_t>
      rank;  // Cells beyond the tolerance, that differ, and in all.
};

// Looks inside a list that is no rectangle, such as the one that was returned.
void find_array_pairs(const Argument& found, const Argument& reference, const Difference& empty,
                      std::vector<ArrayPair>& pairs) {
  const std::optional<Argument> left = as_rectangle(found);
  const std::optional<Argument> right = as_rectangle(reference);
  const auto* list = std::get_if<runtime::ListPtr>(&found);
  const auto* reference_list = std::get_if<runtime::ListPtr>(&reference);
  const std::size_t length =
      list && reference_list ? std::min(runtime::length_of(**list), runtime::length_of(**reference_list)) : 0;
  const bool only_wraps = length == 1 && is_reference(runtime::item_of(**list, 0));
  if (left && right && !only_wraps && ArrayView(*left).shape() == ArrayView(*right).shape()) {
    Difference difference = empty;
    difference.add("", *left, *right);
    pairs.push_back({*left,
                     *right,
                     empty.unit_of(*left),
                     {difference.beyond_tolerance(), difference.differing(), difference.cells()}});
    return;
  }
  for (std::size_t at = 0; at < length; ++at) {
    find_array_pairs(runtime::item_of(**list, at), runtime::item_of(**reference_list, at), empty, pairs);
  }
}

// A lone row is folded into a square. Axes after the second share a pixel.
Shape pixels_for(const Shape& shape) {
  if (shape.size() > 1) return {shape[0], shape[1], 3};
  const auto width = static_cast<std::int64_t>(std::ceil(std::sqrt(shape[0])));
  return {(shape[0] + width - 1) / width, width, 3};
}

runtime::ArrayPtr draw(const ArrayPair& pair, const Tolerance& tolerance) {
  const ArrayView found(pair.found);
  const ArrayView reference(pair.reference);
  const auto gap_at = [&](std::size_t index) {
    return Gap::between(found[index], reference[index], pair.unit);
  };
  double largest = 0;
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (const double gap = gap_at(index).absolute; std::isfinite(gap)) largest = std::max(largest, gap);
  }

  auto picture = std::make_shared<runtime::Array>(Storage::U8, pixels_for(found.shape()));
  const std::span<std::byte> samples = picture->on_host(runtime::Access::Write);
  const std::size_t cells_a_pixel = found.shape().size() > 2 ? found.size() * 3 / picture->size() : 1;
  for (std::size_t index = 0; index < found.size(); ++index) {
    const Gap gap = gap_at(index);
    if (gap.absolute == 0) continue;
    const auto green =
        static_cast<std::byte>(std::lround(255 * (std::isfinite(gap.absolute) ? gap.absolute / largest : 1)));
    const std::array colour = tolerance.share_of(gap) > 1
                                  ? std::array{std::byte{255}, green, std::byte{0}}
                                  : std::array{std::byte{0}, std::byte{96}, std::byte{255}};
    const std::span<std::byte> pixel = samples.subspan(index / cells_a_pixel * 3, 3);
    if (std::ranges::lexicographical_compare(pixel, colour)) std::ranges::copy(colour, pixel.begin());
  }
  return picture;
}

}  // namespace

runtime::ArrayPtr picture_of_differences(const Callee& kernel, const Comparison& comparison) {
  const Difference empty(comparison.tolerance, comparison.fractions);
  std::vector<ArrayPair> pairs;
  for (const Contender& contender : comparison.contenders) {
    for (const ResultPair& result : pair_results(kernel, contender.results, comparison.reference().results)) {
      find_array_pairs(result.found, result.reference, empty, pairs);
    }
  }
  const auto worst = std::ranges::max_element(pairs, {}, &ArrayPair::rank);
  if (worst == pairs.end() || ArrayView(worst->found).size() == 0) return nullptr;
  return draw(*worst, comparison.tolerance);
}

}  // namespace percuda::cli
