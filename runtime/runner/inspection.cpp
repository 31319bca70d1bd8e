#include "runtime/runner/inspection.hpp"

#include <algorithm>

#include "runtime/collective/parts.hpp"
#include "runtime/runner/batch.hpp"

namespace percuda::runtime {

Inspection::Inspection(Specialisation& grid, ir::Inspector inspector)
    : grid_(grid), inspector_(std::move(inspector)), compiled_(grid.signature(), inspector_.kernel) {}

std::vector<Scalar> Inspection::key_of(const Call& call) const {
  std::vector<Scalar> key;
  key.reserve(inspector_.inputs_read.size() + 2 * call.shape.shapes.size());
  for (const std::size_t input : inspector_.inputs_read) key.push_back(call.shape.inputs[input]);
  for (const auto shape : call.shape.shapes) {
    for (const std::int64_t extent : shape) key.emplace_back(Number::integer(extent));
  }
  return key;
}

Specialisation* Inspection::known_choice(const Call& call) {
  const std::uint64_t cells = product_of(call.shape.grid);
  const auto is_surely_shared = [&](ir::ArrayId array) {
    return call.arrays[ir::index_of(array)]->size() < cells / 2;
  };
  if (cells <= 1 ||
      (!inspector_.looks_for_races && std::ranges::all_of(inspector_.updated, is_surely_shared)))
    return &grid_;
  if (inspector_.reads_elements) return nullptr;
  const std::vector<Scalar> key = key_of(call);
  const std::scoped_lock lock(mutex_);
  const auto known = std::ranges::find(verdicts_, key, &Verdict::key);
  return known == verdicts_.end() ? nullptr : known->choice;
}

Call Inspection::call_of_inspector(const Call& call) const {
  Call extended = call;
  extended.cells_done = nullptr;
  // One variant makes both runs, and a zero here would give one that knows it makes the first.
  extended.shape.inputs.emplace_back(Number::integer(1));
  for (const auto& [marks, of] : inspector_.shadows) {
    put_array(extended, marks,
              collective::new_list(inspector_.kernel[marks].storage, call.arrays[ir::index_of(of)]->size()));
  }
  put_array(extended, inspector_.findings, collective::new_list(Storage::I32, call.arrays.size() + 1));
  return extended;
}

Specialisation* Inspection::inspect(const Call& call, const CompiledGrid& inspector, const Launch& launch) {
  constexpr std::size_t most_verdicts = 32;
  const Call extended = call_of_inspector(call);
  bool has_failed = false;
  for (const int run : {0, 1}) {
    Call own = extended;
    own.shape.inputs.back() = Number::integer(run);
    copy_written_arrays(own, inspector_.kernel, call.arrays.size());
    has_failed |= !run_slice(
        [&] { inspector.run(own, launch.stream, launch.interruption, run == 0 ? launch.timing : nullptr); });
  }
  const auto* const findings = collective::elements_of<std::int32_t>(
      *extended.arrays[ir::index_of(inspector_.findings)], Access::Read);
  if (findings[call.arrays.size()] != 0) return nullptr;
  // The grid will fail too, no later than its inspector did.
  if (has_failed) return &grid_;

  std::vector<ir::ArrayId> disjoint = inspector_.updated;
  std::erase_if(disjoint, [&](ir::ArrayId array) { return findings[ir::index_of(array)] != 0; });
  const std::scoped_lock lock(mutex_);
  Specialisation* const choice = disjoint.empty() ? &grid_ : &with_disjoint(disjoint);
  if (!inspector_.reads_elements) verdicts_.push_front({key_of(call), choice});
  if (verdicts_.size() > most_verdicts) verdicts_.pop_back();
  return choice;
}

Specialisation& Inspection::with_disjoint(const std::vector<ir::ArrayId>& arrays) {
  if (const auto known = refined_.find(arrays); known != refined_.end()) return known->second;
  ir::Kernel kernel = grid_.kernel();
  kernel.is_race_free = true;
  for (const ir::ArrayId array : arrays) kernel[array].sharing = ir::Sharing::Disjoint;
  return refined_.try_emplace(arrays, grid_.signature(), std::move(kernel)).first->second;
}

}  // namespace percuda::runtime
