#include "src/standalone/loops.hpp"

#include <algorithm>
#include <utility>

#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/parallel/outline.hpp"
#include "src/parallel/shorthand.hpp"
#include "src/passes/fold_ranges.hpp"
#include "src/passes/forward_values.hpp"
#include "src/passes/name_counters.hpp"
#include "src/passes/prune.hpp"
#include "src/standalone/effort.hpp"
#include "src/standalone/tidy.hpp"

namespace percuda::standalone {
namespace {

void settle_on_gpu(ir::Kernel& control) {
  ir::for_each_stmt(control.body, [&](ir::Stmt& stmt) {
    const ir::Perform* asks = parallel::routine_in(stmt, ir::Routine::IsOnGpu);
    if (asks)
      stmt.node =
          ir::Assign{*asks->result, ir::integer(std::get<ir::Primitive>(control[*asks->result].type), 1)};
  });
  ir::fold_ranges(control);
  ir::prune(control);
  ir::forward_values(control);
  ir::prune(control);
}

bool note_scan(const ir::Perform& scan, Loop& loop) {
  constexpr std::size_t bytes_for_integers = 1 << 15;  // A pc::IntegerScan has less.
  const Storage values = loop.offload.arrays[number_in(scan.operands[0])].storage;
  const Storage sums = loop.offload.arrays[number_in(scan.operands[2])].storage;
  const bool has_fractions = sums == Storage::F64;
  loop.bytes_for_scans = std::max<std::size_t>(
      loop.bytes_for_scans,
      has_fractions ? pc::ordered::bytes_of_workspace(pc::longest_round_of_sum) : bytes_for_integers);
  if (has_fractions) return values == Storage::F32 || values == Storage::F64;
  return sums == Storage::I64 && info(values).is_integer;
}

// Notes what the routine needs, and says whether a standalone file has that.
bool note_routine(const ir::Perform& routine, Loop& loop, std::set<std::size_t>& launched) {
  using enum ir::Routine;
  const auto needs = [&](std::size_t operand) {
    const ir::ArrayId array = array_in(routine.operands[operand]);
    loop.arrays.insert(array);
    return loop.offload.arrays[ir::index_of(array)].comes_with_call();
  };
  switch (routine.routine) {
    case Pass: return true;
    case Launch: return launched.insert(number_in(routine.operands[0])), true;
    case Locate:
    case Measure: return needs(0);
    case Allocate:
    case HasHoles:
    case Peek:
    case Poke: return loop.waits = true, needs(0);
    case Scan: return loop.waits = true, needs(0) && needs(2) && note_scan(routine, loop);
    default: return false;
  }
}

void note_sources(Loop& loop) {
  for (std::size_t at = 0; at < loop.offload.sources.size(); ++at) {
    const parallel::Source& source = loop.offload.sources[at];
    if (!std::holds_alternative<parallel::Temporary>(source))
      loop.arrays.insert(static_cast<ir::ArrayId>(at));
    if (const auto* packed = std::get_if<parallel::PackedList>(&source); packed && packed->updated)
      loop.arrays.insert(*packed->updated);
    if (const auto* output = std::get_if<parallel::ListOutput>(&source); output && output->lengths)
      loop.arrays.insert(*output->lengths);
  }
  std::erase_if(loop.arrays, [&](ir::ArrayId array) {
    return !loop.offload.arrays[ir::index_of(array)].comes_with_call();
  });
  for (const ir::ArrayId array : loop.arrays) loop.waits |= !loop.is_callers(array);
}

}  // namespace

bool Loop::is_callers(ir::ArrayId array) const {
  const parallel::Source& source = offload.sources[ir::index_of(array)];
  return std::holds_alternative<parallel::TypedArray>(source) ||
         std::holds_alternative<parallel::TypedOperand>(source);
}

// A grid may be too narrow, its iterations may turn out to depend on each other, and lists may be ragged.
bool Loop::needs_inner_loops() const {
  if (is_nest) return false;
  const auto tests_dependence = [](const ir::Stmt& stmt) {
    return parallel::is_bail_out(stmt) && !stmt.as<ir::Check>()->fault->text.front().empty();
  };
  return offload.kind != parallel::Offload::Kind::Loop || waits ||
         parallel::find_stmt(offload.control.body, tests_dependence) ||
         std::ranges::any_of(parts,
                             [](const auto& part) { return effort_of_cell(part.second).long_loops > 0; });
}

std::optional<ir::VariableId> Loop::input_for(std::size_t operand) const {
  const auto input = std::ranges::find(offload.control.inputs, operand, &ir::Input::position);
  if (input == offload.control.inputs.end() ||
      !std::holds_alternative<ir::Primitive>(offload.control[input->variable].type))
    return std::nullopt;
  return input->variable;
}

std::variant<Loop, Obstacle> prepare_loop(parallel::Offload offload, bool sizes_are_small) {
  Loop loop{std::move(offload)};
  settle_on_gpu(loop.offload.control);
  loop.offload.control.arrays =
      loop.offload.arrays;  // The types of variables that it no longer uses name them.
  std::set<std::size_t> launched;
  bool is_known = true;
  ir::for_each_stmt(loop.offload.control.body, [&](const ir::Stmt& stmt) {
    if (const auto* routine = stmt.as<ir::Perform>()) is_known &= note_routine(*routine, loop, launched);
  });
  if (!is_known || (launched.empty() && loop.bytes_for_scans == 0))
    return Obstacle{{},
                    "a sort, or running totals of these types, for which only PerCUDA's runtime has kernels"};

  for (const std::size_t number : launched) {
    parallel::Part& part = loop.offload.parts[number];
    if (!sizes_are_small) part.kernel = parallel::with_wide_indices(std::move(part.kernel));
    ir::name_counters(part.kernel);
    std::variant<Repertoire, Obstacle> chosen = choose_versions(part.kernel, nullptr);
    if (auto* obstacle = std::get_if<Obstacle>(&chosen)) return std::move(*obstacle);
    loop.waits |= std::get<Repertoire>(chosen).inspection.has_value();
    loop.parts.emplace(number, std::get<Repertoire>(std::move(chosen)));
    loop.arrays.insert(part.arrays.begin(), part.arrays.end());
  }
  note_sources(loop);
  name_extents(loop.offload.control);
  join_constants(loop.offload.control.body);
  return loop;
}

}  // namespace percuda::standalone
