#include "src/emit/cuda.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/emit/block_printer.hpp"
#include "src/emit/boxed_prelude.hpp"
#include "src/emit/collective_prelude.hpp"
#include "src/emit/collective_printer.hpp"
#include "src/emit/constants_prelude.hpp"
#include "src/emit/cuda_block_prelude.hpp"
#include "src/emit/cuda_prelude.hpp"
#include "src/emit/drand48_prelude.hpp"
#include "src/emit/images_prelude.hpp"
#include "src/emit/ordered_prelude.hpp"
#include "src/emit/patches_prelude.hpp"
#include "src/emit/random_prelude.hpp"
#include "src/emit/text_prelude.hpp"
#include "src/emit/texture_prelude.hpp"
#include "src/emit/tiles_prelude.hpp"
#include "src/emit/tower_prelude.hpp"
#include "src/emit/unused_locals.hpp"
#include "src/emit/used_prelude.hpp"
#include "src/ir/memory_kinds.hpp"
#include "src/ir/types.hpp"
#include "src/schedule/inspect.hpp"
#include "src/schedule/large_call.hpp"
#include "src/schedule/term_logs.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {
namespace {

std::string describe_preconditions(const ir::Plan& plan) {
  const auto name_of = [&](ir::Symbol symbol) {
    if (symbol.array) {
      return fmt::format("{}_extent{}", plan.kernel[*symbol.array].name.substr(1), symbol.position);
    }
    return Identifiers().claim(plan.kernel[plan.kernel.inputs[symbol.position].variable].name);
  };
  std::string text = "// For calls where none of these is negative, which keeps indices in range:\n";
  for (const ir::Bound margin : plan.preconditions.margins) {
    text += fmt::format("//   {}\n", as_comment(plan.preconditions.table.to_string(margin, name_of)));
  }
  return text;
}

std::string describe_launch(const schedule::Scheduled& scheduled) {
  const schedule::Schedule& schedule = scheduled.schedule;
  std::vector<std::string> reach;
  for (const std::int64_t cells : scheduled.cells_of_block()) reach.push_back(std::to_string(cells));
  const auto* tiles = std::get_if<schedule::TilePlan>(&scheduled.plan);
  std::string_view demand;
  if (tiles && !tiles->touched.empty())
    demand = "// What all trips of a cell share must exist for all cells.\n";
  if (schedule.kind == schedule::Schedule::Kind::Patches)
    demand = "// Arrays must start at multiples of 16 bytes.\n";
  return fmt::format(
      "// What runs a large call: {}.\n// Launch blocks of {} threads, one for each {} cells{}.\n{}",
      describe(schedule), schedule.threads(), joined(reach, " by "),
      scheduled.overhang() > 0 ? ", and one more for each row" : "", demand);
}

std::string describe_block(const std::vector<int>& block) {
  std::vector<std::string> sides;
  for (const int side : block) sides.insert(sides.begin(), std::to_string(side));
  return fmt::format("// Launch whole blocks of dim3({}).\n", joined(sides, ", "));
}

// Whether no two cells of a patch share an element, so that the patch differs only by its wider loads.
bool only_widens(const schedule::Scheduled& scheduled) {
  const auto* patches = std::get_if<schedule::PatchPlan>(&scheduled.plan);
  return patches && std::ranges::all_of(patches->windows, [&](const schedule::Window& window) {
           return !window.is_turned && window.lines <= patches->row.cells &&
                  window.length == window.step * patches->column.cells;
         });
}

// Nothing if a large call has one thread for each cell too.
std::string list_scheduled(const ir::Kernel& kernel) {
  if (schedule::is_grid(kernel)) {
    const auto sequences =
        schedule::find_term_sequences(kernel, schedule::grid_of(kernel), schedule::Extremes::Unordered);
    if (!sequences) return "\n// The runtime runs its cells in order on the host, to keep perl's rounding.\n";
    if (!sequences->empty()) {
      return "\n// What runs, on one box of the grid at a time. The runtime folds its terms in perl's "
             "order.\n" +
             print_cells(schedule::plan_logging(kernel, *sequences).logging, false, "_logging_kernel").text;
    }
  }
  if (const auto plan = schedule::plan_collective(kernel)) return list_collective(*plan);
  if (!schedule::is_schedulable(kernel)) return "";
  const schedule::LargeCall call(kernel);
  const schedule::Scheduled scheduled = schedule::choose(kernel, call.shape(), {});
  if (scheduled.schedule.kind == schedule::Schedule::Kind::Cells) return "";
  if (only_widens(scheduled)) {
    return fmt::format(
        "\n// A large call has {}.\n// `--standalone` gives that form too, with its launcher.\n",
        describe(scheduled.schedule));
  }
  return "\n" + describe_launch(scheduled) + print_scheduled(scheduled, false, "_scheduled_kernel").text;
}

}  // namespace

Emitted print_scheduled(const schedule::Scheduled& scheduled, bool stoppable, std::string_view suffix) {
  switch (scheduled.schedule.kind) {
    case schedule::Schedule::Kind::Cells: return print_cells(scheduled.kernel, stoppable, suffix);
    case schedule::Schedule::Kind::Patches: return print_patches(scheduled, stoppable, suffix);
    default: return print_skeleton(scheduled, stoppable, suffix);
  }
}

namespace {

Emitted with_preludes(const schedule::Scheduled& scheduled, bool stoppable, std::string_view more_prelude) {
  using enum schedule::Schedule::Kind;
  Emitted emitted = print_scheduled(scheduled, stoppable, "_kernel");
  if (const auto kind = scheduled.schedule.kind; kind != Cells && kind != Strips) {
    emitted.text.insert(0, std::string(kind == Patches ? patches_prelude : tiles_prelude) + "\n");
  }
  emitted.text.insert(0, more_prelude);
  return with_cuda_prelude(std::move(emitted), scheduled.kernel);
}

}  // namespace

Emitted emit_cuda(const schedule::Scheduled& scheduled, bool stoppable) {
  return with_preludes(scheduled, stoppable, "");
}

Emitted emit_cuda_in_plain_memory(schedule::Scheduled scheduled, bool stoppable) {
  const bool samples = ir::uses_space(scheduled.kernel, MemoryKind::Space::Texture);
  put_in_plain_memory(scheduled.kernel);
  return with_preludes(scheduled, stoppable, samples ? texture_prelude : "");
}

void put_in_plain_memory(ir::Kernel& kernel) {
  for (ir::Array& array : kernel.arrays) array.memory.space = MemoryKind::Space::Global;
}

std::string prelude_for_plain_memory() {
  return fmt::format("{}{}{}{}{}{}{}{}", cuda_prelude, boxed_prelude, text_prelude, tower_prelude,
                     random_prelude, drand48_prelude, cuda_block_prelude, texture_prelude);
}

std::string cuda_prelude_used_by(std::string_view code, std::string_view more_prelude) {
  std::string whole;
  for (const std::string_view part :
       {cuda_prelude, boxed_prelude, text_prelude, tower_prelude, random_prelude, drand48_prelude,
        cuda_block_prelude, images_prelude, constants_prelude, patches_prelude, tiles_prelude,
        collective_prelude, ordered_prelude}) {
    whole.append(part).append("\n");
  }
  return used_prelude(whole, code, more_prelude);
}

std::string list_kernels(const ir::Plan& plan) {
  const auto variant = [&](bool holds) {
    return ir::make_variant(plan, std::vector<bool>(plan.preconditions.margins.size(), holds));
  };
  const ir::Kernel unchecked = variant(true);
  const bool has_preconditions = !plan.preconditions.margins.empty();
  std::string text =
      "// Launch one thread for each cell, with the last subscript along x and each `_first` zero.\n";
  if (plan.kernel.is_block_level()) text += describe_block(plan.kernel.block);
  if (ir::index_type(plan.kernel) == ir::Primitive::I32) {
    text += "// Sizes and `int` parameters are below 2**30.\n";
  }
  if (has_preconditions) text += describe_preconditions(plan);
  text += print_cells(unchecked, false, "_kernel").text;
  if (has_preconditions) {
    const ir::Kernel checked = variant(false);
    text += "\n// For any other call.\n" + print_cells(checked, false, "_checked_kernel").text;
  }
  return without_unused_locals(text + list_scheduled(unchecked));
}

std::string list_cuda(const ir::Plan& plan) {
  const std::string kernels = list_kernels(plan);
  return fmt::format(
      "// The Perl kernel {}, compiled by PerCUDA. It follows the helpers that it uses.\n\n{}\n{}",
      as_comment(plan.kernel.name), cuda_prelude_used_by(kernels), kernels);
}

}  // namespace percuda::emit
