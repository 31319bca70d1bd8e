#include "src/standalone/versions.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "src/passes/gpu_schedule.hpp"
#include "src/schedule/inspect.hpp"
#include "src/schedule/large_call.hpp"
#include "src/schedule/ordered_updates.hpp"
#include "src/standalone/sharing.hpp"

namespace percuda::standalone {
namespace {

using Kind = schedule::Schedule::Kind;

std::uint64_t cells_of(const ir::CallShape& call) {
  return std::accumulate(call.grid.begin(), call.grid.end(), std::uint64_t{1}, std::multiplies{});
}

const schedule::Schedule& schedule_of(const Version& version) {
  return std::get<schedule::Scheduled>(version.form).schedule;
}

bool is_ordinary(const schedule::Schedule& schedule) {
  return schedule.kind == Kind::Cells && schedule.resident_warps == 0;
}

// Asks what the gpu engine would choose for square grids of falling size, and for the user's call. Each
// choice serves the sizes down to halfway to the next.
Versions versions_by_size(const ir::Kernel& kernel, const ir::CallShape* given,
                          const schedule::Target& target) {
  constexpr std::uint64_t fewest_cells = 1 << 8;
  std::vector<std::pair<std::uint64_t, schedule::Scheduled>> samples;
  const auto sample = [&](const ir::CallShape& call) {
    samples.emplace_back(cells_of(call), schedule::choose(kernel, call, target));
  };
  if (given) {
    sample(*given);
    if (is_ordinary(samples.back().second.schedule)) samples.clear();
  }
  const std::uint64_t typical_cells = samples.empty() ? 0 : samples.back().first;
  const auto typical = samples.empty() ? std::nullopt : std::optional(samples.back().second.schedule);
  const std::size_t axes = schedule::grid_of(kernel).axes.size();
  for (std::int64_t side = std::int64_t{1} << (26 / axes);; side /= 2) {
    const schedule::LargeCall call(kernel, side);
    if (cells_of(call.shape()) < fewest_cells) break;
    if (cells_of(call.shape()) != typical_cells) sample(call.shape());
  }
  std::ranges::sort(samples, std::greater{}, [](const auto& known) { return known.first; });

  Versions versions;
  for (std::size_t at = 0; at < samples.size(); ++at) {
    auto& [cells, scheduled] = samples[at];
    if (versions.empty() || schedule_of(versions.back()) != scheduled.schedule) {
      const bool follows_ordinary = !versions.empty() && is_ordinary(schedule_of(versions.back()));
      const auto limit = follows_ordinary ? std::optional(versions.back().fewest_cells) : std::nullopt;
      versions.push_back({.form = std::move(scheduled), .too_many_cells = limit});
    } else if (cells == typical_cells) {
      versions.back().form = std::move(scheduled);
    }
    versions.back().fewest_cells = std::midpoint(cells, at + 1 < samples.size() ? samples[at + 1].first : 0);
  }
  // Below the size of the widest patches, a launch is over in microseconds whatever its schedule. Walks
  // differ with each size, and so are kept for the user's call alone.
  bool has_patches = false;
  std::erase_if(versions, [&](const Version& version) {
    const bool is_lesser = schedule_of(version).kind == Kind::Walks ||
                           (schedule_of(version).kind == Kind::Patches && std::exchange(has_patches, true));
    return is_ordinary(schedule_of(version)) || (is_lesser && schedule_of(version) != typical);
  });
  return versions;
}

// None if the order of its updates cannot be kept.
Versions ordered_versions(const ir::Kernel& kernel) {
  std::optional<schedule::CollectivePlan> plan = schedule::plan_in_order(kernel);
  if (!plan) return {};
  Versions versions;
  if (std::optional<DirectSum> sum = as_direct_sum(kernel)) {
    const bool suits_any_call = sum->strides_and_pitches.empty();
    versions.push_back({std::move(*sum)});
    if (suits_any_call) return versions;
  }
  versions.push_back({std::move(*plan)});
  return versions;
}

Versions versions_of(ir::Kernel kernel, const ir::CallShape* typical, bool is_scheduled) {
  schedule::check_extremes_for_nan(kernel);
  if (!schedule::keeps_order_by_itself(kernel, true, schedule::Extremes::Unordered))
    return ordered_versions(kernel);
  if (auto plan = schedule::plan_collective(kernel)) return {{std::move(*plan)}};
  Versions versions;
  if (is_scheduled && !kernel.is_block_level() && schedule::is_schedulable(kernel)) {
    versions = versions_by_size(kernel, typical, {});
    // Rows of odd length are common, and patches that need no alignment still repay a stencil.
    for (Version& narrow : versions_by_size(kernel, typical, {.is_aligned = false})) {
      const auto is_same = [&](const Version& known) { return schedule_of(known) == schedule_of(narrow); };
      if (schedule_of(narrow).kind == Kind::Patches && std::ranges::none_of(versions, is_same)) {
        versions.push_back(std::move(narrow));
      }
    }
  }
  const ir::BlockShape block = ir::schedule_for_gpu(kernel);
  versions.push_back(
      {schedule::Scheduled{{.across = block.width, .down = block.threads / block.width}, std::move(kernel)}});
  return versions;
}

std::vector<bool> holding_for(const ir::Plan& plan, const ir::CallShape& call) {
  std::vector<bool> holds;
  std::vector<Int128> scratch;
  plan.preconditions.test(call, holds, scratch);
  return holds;
}

// A precondition may be too strict ever to hold. The user's call shows which are; without one, the checked
// kernel is scheduled too if there is any doubt.
std::optional<Repertoire> repertoire_of(const ir::Kernel& kernel, const ir::CallShape* typical) {
  Repertoire made{ir::make_plan(kernel)};
  const ir::Plan& plan = made.plan;
  const std::vector<bool> all(plan.preconditions.margins.size(), true);
  const std::vector<bool> assumed = typical ? holding_for(plan, *typical) : all;
  ir::Kernel in_range = ir::make_variant(plan, assumed);
  const bool is_in_doubt = !typical && schedule::is_schedulable(in_range) &&
                           holding_for(plan, schedule::LargeCall(in_range).shape()) != all;

  made.in_range = versions_of(std::move(in_range), typical, true);
  for (std::size_t at = 0; at < assumed.size(); ++at) {
    if (assumed[at]) made.margins.push_back(plan.preconditions.margins[at]);
  }
  if (!made.margins.empty())
    made.checked = versions_of(ir::make_variant(plan, std::vector<bool>(all.size())), typical, is_in_doubt);
  if (made.in_range.empty() || made.checked.empty() != made.margins.empty()) return std::nullopt;
  return made;
}

}  // namespace

std::size_t Repertoire::bytes_of_board() const {
  std::size_t most = 0;
  for (const Versions* versions : {&in_range, &checked}) {
    for (const Version& version : *versions) {
      if (const auto* gathers = std::get_if<schedule::CollectivePlan>(&version.form))
        most = std::max(most, gathers->bytes_of_board());
      if (std::holds_alternative<DirectSum>(version.form))
        most = std::max<std::size_t>(most, pc::ordered::bytes_of_workspace(pc::longest_round_of_sum));
    }
  }
  return most;
}

std::variant<Repertoire, Obstacle> choose_versions(const ir::Kernel& kernel, const ir::CallShape* typical) {
  std::optional<Repertoire> repertoire = repertoire_of(kernel, typical);
  std::optional<ir::Inspector> inspector = ir::make_inspector(kernel);
  std::vector<ir::ArrayId> kept_apart;
  if (!repertoire && inspector) {
    kept_apart = arrays_likely_apart(kernel, *inspector);
    ir::Kernel apart = kernel;
    apart.is_race_free = true;
    for (const ir::ArrayId array : kept_apart) apart[array].sharing = ir::Sharing::Disjoint;
    repertoire = repertoire_of(apart, typical);
  }
  if (!repertoire) return obstacle_of_order(kernel);
  if (inspector && (inspector->looks_for_races || !kept_apart.empty())) {
    repertoire->inspection = prepare_inspection(std::move(*inspector), std::move(kept_apart));
    if (!repertoire->inspection) {
      return Obstacle{kernel.span,
                      "cells that may race, and whose subscripts depend on elements that they write",
                      "add --fast, if you know that no cell writes an element which another uses"};
    }
  }
  return std::move(*repertoire);
}

}  // namespace percuda::standalone
