#include "src/support/suggest.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/support/text.hpp"

namespace percuda {
namespace {

// The fewest insertions, deletions, replacements and swaps of neighbours that turn one word into the other.
std::size_t typing_distance(std::string_view from, std::string_view to) {
  std::vector<std::vector<std::size_t>> cost(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      const std::size_t replaced = cost[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      cost[i][j] = std::min({replaced, cost[i - 1][j] + 1, cost[i][j - 1] + 1});
      const bool swapped = i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1];
      if (swapped) cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost.back().back();
}

}  // namespace

std::string suggest(std::string_view word, const std::vector<std::string>& names,
                    std::string_view introduction) {
  if (names.empty()) return {};
  const auto distance = [&](const std::string& name) {
    return typing_distance(lower_case(word), lower_case(name));
  };
  const std::string& closest = *std::ranges::min_element(names, {}, distance);
  if (3 * distance(closest) <= std::max(word.size(), closest.size())) {
    return fmt::format("did you mean '{}'?", closest);
  }
  return fmt::format("{} {}", introduction, joined(names, ", "));
}

}  // namespace percuda
