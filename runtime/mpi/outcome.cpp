#include "runtime/mpi/outcome.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "runtime/cpu/private_copies.hpp"
#include "runtime/runner/gpu_fallback.hpp"

namespace percuda::mpi {
namespace {

using runtime::Access;
using runtime::ArrayPtr;

// Null if no share has failed.
const Report* first_to_fail(std::span<const Report> reports) {
  const auto first = std::ranges::min_element(
      reports, {}, [](const Report& report) { return report.failure ? report.failure->share : INT64_MAX; });
  return first->failure ? &*first : nullptr;
}

// One rank's part of a total may leave the element's type where the whole does not, or at another cell.
bool may_depend_on_shares(const ir::Kernel& kernel, const Diagnostic& error) {
  const auto is_updated = [](const ir::Array& array) {
    return array.written && array.sharing == ir::Sharing::Updated;
  };
  return (error.code == Code::Overflow || error.code == Code::DoesNotFit) &&
         std::ranges::any_of(kernel.arrays, is_updated);
}

bool may_pass_64_bits(const ir::Kernel& kernel, const runtime::Call& call, std::span<const Report> reports) {
  double reach = 0;
  for (const double start : wide_totals(kernel, call)) reach = std::max(reach, std::fabs(start));
  for (const Report& report : reports) reach += report.movement;
  return reach > 0x1p62;
}

// By array: the total of one that cells update. Throws Code::DoesNotFit.
std::vector<ArrayPtr> totals_of(const ir::Kernel& kernel, const runtime::Call& call,
                                std::span<const Report> reports) {
  const std::vector<std::optional<ir::Merge>> merges = ir::find_merges(kernel);
  std::vector<ArrayPtr> totals(call.arrays.size());
  for (std::size_t at = 0; at < totals.size(); ++at) {
    if (!merges[at] || !call.arrays[at]) continue;
    totals[at] = call.arrays[at]->copy();
    std::vector<ArrayPtr> copies;
    for (const Report& report : reports) {
      copies.push_back(std::make_shared<runtime::Array>(totals[at]->storage(), totals[at]->shape()));
      std::ranges::copy(std::as_bytes(std::span(report.updated[at])),
                        copies.back()->on_host(Access::Overwrite).begin());
    }
    cpu::merge_copies(*merges[at], *totals[at], copies);
  }
  return totals;
}

void print_up_to(std::int64_t last_share, const runtime::Call& call, std::span<const Report> reports) {
  if (!call.print || !*call.print) return;
  std::vector<const Printed*> lines;
  for (const Report& report : reports) {
    for (const Printed& line : report.printed) {
      if (line.share <= last_share) lines.push_back(&line);
    }
  }
  std::ranges::stable_sort(lines, {}, &Printed::share);
  for (const Printed* line : lines) (*call.print)(line->channel, line->text);
}

}  // namespace

bool take_outcome(const ir::Kernel& kernel, const runtime::Call& call, std::span<const Report> reports,
                  const Contribution& own) {
  if (const Report* const report = first_to_fail(reports)) {
    Diagnostic error = report->failure->error;
    if (may_depend_on_shares(kernel, error)) return false;
    // After an error of the machine's the call may start again elsewhere, so it must leave no trace.
    if (runtime::may_be_the_gpus_fault(Error(error))) {
      error.notes.push_back({.message = fmt::format("on rank {}", report - reports.data())});
    } else {
      own.commit_stores();
      print_up_to(report->failure->share, call, reports);
    }
    call.end_with(std::move(error));
    return true;
  }
  if (may_pass_64_bits(kernel, call, reports)) return false;
  std::vector<ArrayPtr> totals;
  try {
    totals = totals_of(kernel, call, reports);
  } catch (const Error&) {
    return false;
  }
  own.commit_stores();
  for (std::size_t at = 0; at < totals.size(); ++at) {
    if (totals[at])
      std::ranges::copy(totals[at]->on_host(Access::Read),
                        call.arrays[at]->on_host(Access::Overwrite).begin());
  }
  print_up_to(INT64_MAX, call, reports);
  return true;
}

}  // namespace percuda::mpi
