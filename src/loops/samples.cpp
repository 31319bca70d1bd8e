#include "src/loops/samples.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <utility>

namespace percuda::loops {
namespace {

constexpr int sample_count = 24;
constexpr std::array<std::int64_t, 6> sample_values{2, 40, 101, 300, 1000, 5000};
// Trips beyond these show nothing new.
constexpr Int128 telling_trips_of_grid = 32;
constexpr Int128 telling_trips_inside = 4;

}  // namespace

// In every other guess all that is free has one value, as the lengths of arrays that are used together have.
class Sampler::Guess final : public Values {
 public:
  Guess(const Sampler& sampler, const Block& preamble, int number)
      : sampler_(sampler), preamble_(preamble), number_(number), random_(number + 1) {}

  std::optional<std::int64_t> extent(VariableId array, std::size_t depth) override {
    for (int steps = 0; steps < deepest; ++steps) {
      const ExprPtr value = definition_of(array);
      if (!value || !value->as<core::Read>()) break;
      array = *variable_of(*value);
    }
    const std::optional<std::int64_t> known =
        sampler_.known_ ? sampler_.known_->extent(array, depth) : std::nullopt;
    return known ? known : extents_.try_emplace({array, depth}, draw()).first->second;
  }

  Scalar element(VariableId array, std::span<const std::int64_t> indices) override {
    return Number::integer(
        extents_.try_emplace({array, ~static_cast<std::size_t>(indices.back())}, draw()).first->second);
  }

 private:
  static constexpr int deepest = 32;

  std::int64_t draw() {
    return sample_values[(number_ % 2 == 0 ? number_ / 2 : random_() >> 8) % sample_values.size()];
  }

  ExprPtr definition_of(VariableId variable) const {
    for (const Stmt& stmt : preamble_) {
      if (stmt.as<core::Assign>()->variable == variable) return stmt.as<core::Assign>()->value;
    }
    const auto found = sampler_.definitions_.find(variable);
    const bool holds = found != sampler_.definitions_.end() && (!found->second.changes || number_ % 4 < 2);
    return holds ? found->second.value : nullptr;
  }

  Scalar given(VariableId variable) override {
    Scalar value = sampler_.known_ ? sampler_.known_->number(variable) : std::nullopt;
    const ExprPtr definition = definition_of(variable);
    if (!value && definition && depth_ < deepest) {
      ++depth_;
      value = evaluate(*definition, *this);
      --depth_;
    }
    if (!value) value = Number::integer(draw());
    set(variable, *value);
    return value;
  }

  const Sampler& sampler_;
  const Block& preamble_;
  int number_;
  int depth_ = 0;
  std::minstd_rand random_;
  std::map<std::pair<VariableId, std::size_t>, std::int64_t> extents_;
};

Sampler::Sampler(const core::Kernel& kernel, Values* known) : known_(known) {
  core::for_each_stmt(kernel.body, [&](const Stmt& stmt) {
    const auto* assigned = stmt.as<core::Assign>();
    if (const auto* count = stmt.as<core::Count>()) definitions_[count->counter] = {count->first, true};
    if (!assigned || (assigned->value->as<core::Constant>() && !core::constant_number(*assigned->value)))
      return;
    const auto [place, is_first] = definitions_.try_emplace(assigned->variable, Definition{assigned->value});
    place->second.changes |= !is_first;
  });
}

std::vector<Sampler::Trial> Sampler::try_out(const Plan& plan) const {
  std::vector<Trial> trials;
  Int128 best = 0;
  for (int number = 0; number < sample_count; ++number) {
    Guess guess(*this, plan.preamble, number);
    if (!plan.count_axes(guess)) continue;
    const Geometry geometry(plan.footprint, guess);
    Int128 score = 0;
    for (std::size_t level = 0; level < plan.footprint.levels.size(); ++level) {
      const bool is_parallel = plan.footprint.levels[level].is_parallel;
      score += std::min(geometry.trips_of(level).value_or(0),
                        is_parallel ? telling_trips_of_grid : telling_trips_inside);
    }
    if (score < best) continue;
    if (score > std::exchange(best, score)) trials.clear();
    Trial& trial = trials.emplace_back();
    for (const VariableId array : plan.footprint.written) {
      if (plan.is_own_array(array) || plan.shared.contains(array)) continue;
      if (const std::optional<Conflict> conflict = geometry.find_conflict(array))
        trial.emplace(array, *conflict);
    }
  }
  return trials;
}

}  // namespace percuda::loops
