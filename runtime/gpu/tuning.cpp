#include "runtime/gpu/tuning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "runtime/cache/cache.hpp"
#include "src/ir/print.hpp"
#include "src/support/text.hpp"

namespace percuda::gpu {
namespace {

// An entry has a line for each schedule: its seconds, a tab and its description. Another format takes another
// name.
constexpr std::string_view entry_format = "schedules 1";

cache::Key key_for(const devices::Device& device, const ir::Kernel& kernel, const SizeClass& sizes) {
  return cache::Key{entry_format, ir::to_string(kernel), kernel.allows_contraction ? "fast" : "",
                    device.properties().name, sizes};
}

char class_of(std::int64_t extent) {
  constexpr std::uint64_t short_extent = 8;
  constexpr int alignments = 5;
  const auto size = static_cast<std::uint64_t>(extent);
  if (size <= short_extent) return static_cast<char>(size);
  return static_cast<char>(static_cast<int>(std::bit_width(size - 1)) * alignments +
                           std::min(std::countr_zero(size), alignments - 1));
}

}  // namespace

SizeClass size_class_of(const ir::CallShape& call, bool is_aligned) {
  SizeClass sizes(1, is_aligned ? 1 : 0);
  for (const std::int64_t extent : call.grid) sizes += class_of(extent);
  for (const std::span<const std::int64_t> shape : call.shapes) {
    for (const std::int64_t extent : shape) sizes += class_of(extent);
  }
  return sizes;
}

std::vector<TimedSchedule> search(const ir::Kernel& kernel, const ir::CallShape& call,
                                  const schedule::Target& target,
                                  const std::function<double(schedule::Scheduled)>& seconds_for) {
  std::vector<TimedSchedule> searched;
  for (const schedule::Schedule& candidate : schedule::candidates(kernel, call, target)) {
    if (std::optional<schedule::Scheduled> scheduled = schedule::apply(candidate, kernel, call)) {
      searched.push_back({describe(candidate), seconds_for(std::move(*scheduled))});
    }
  }
  std::ranges::stable_sort(searched, {}, &TimedSchedule::seconds);
  return searched;
}

std::optional<schedule::Scheduled> quickest_that_applies(const std::vector<TimedSchedule>& searched,
                                                         const ir::Kernel& kernel, const ir::CallShape& call,
                                                         const schedule::Target& target) {
  if (searched.empty()) return std::nullopt;
  const std::vector<schedule::Schedule> candidates = schedule::candidates(kernel, call, target);
  for (const TimedSchedule& timed : searched) {
    const auto named = std::ranges::find(candidates, timed.description, schedule::describe);
    if (named == candidates.end()) continue;
    if (std::optional<schedule::Scheduled> scheduled = schedule::apply(*named, kernel, call))
      return scheduled;
  }
  return std::nullopt;
}

void remember_search(const devices::Device& device, const ir::Kernel& kernel, const SizeClass& sizes,
                     const std::vector<TimedSchedule>& searched) {
  std::string entry;
  for (const auto& [description, seconds] : searched) entry += fmt::format("{}\t{}\n", seconds, description);
  cache::Cache::of_user().insert(key_for(device, kernel, sizes), entry);
}

std::vector<TimedSchedule> recall_search(const devices::Device& device, const ir::Kernel& kernel,
                                         const SizeClass& sizes) {
  const std::string entry = cache::Cache::of_user().find(key_for(device, kernel, sizes)).value_or("");
  std::vector<TimedSchedule> searched;
  for (const std::string_view line : split(entry, '\n')) {
    const std::vector<std::string_view> fields = split(line, '\t');
    const std::optional<Number> seconds = fields.size() == 2 ? parse_number(fields[0]) : std::nullopt;
    if (seconds) searched.push_back({std::string(fields[1]), seconds->as_double()});
  }
  return searched;
}

Rehearsal::Rehearsal(const devices::Device& device, const ir::Kernel& kernel, const runtime::Call& call,
                     std::vector<std::uint64_t> arrays)
    : device_(device), arrays_(std::move(arrays)), best_seconds_(std::numeric_limits<double>::infinity()) {
  for (std::size_t at = 0; at < arrays_.size(); ++at) {
    const std::size_t bytes =
        call.arrays[at] && kernel.arrays[at].written ? call.arrays[at]->size_in_bytes() : 0;
    if (bytes == 0) continue;
    copies_.push_back({static_cast<devices::DevicePointer>(arrays_[at]), bytes, {device, bytes}});
    arrays_[at] = static_cast<std::uint64_t>(copies_.back().buffer.pointer());
  }
}

double Rehearsal::median_seconds(const std::function<double(std::span<const std::uint64_t>)>& run) {
  constexpr std::size_t runs = 7;
  // A schedule that is this much behind in two runs needs no more.
  constexpr double hopeless = 1.5;
  std::vector<double> seconds;
  while (seconds.size() < 2 || (seconds.size() < runs && seconds.front() < hopeless * best_seconds_)) {
    for (const Copy& copy : copies_) device_.copy_on_device(copy.buffer.pointer(), copy.original, copy.bytes);
    seconds.push_back(run(arrays_));
    std::ranges::sort(seconds);
  }
  const double median = seconds[(seconds.size() - 1) / 2];
  best_seconds_ = std::min(best_seconds_, median);
  return median;
}

}  // namespace percuda::gpu
