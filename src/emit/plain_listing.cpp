#include "src/emit/plain_listing.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "src/emit/collective_printer.hpp"
#include "src/emit/cuda.hpp"
#include "src/emit/host_printer.hpp"
#include "src/emit/identifiers.hpp"
#include "src/emit/unused_locals.hpp"
#include "src/ir/walk.hpp"
#include "src/passes/name_counters.hpp"

namespace percuda::emit {
namespace {

ir::Kernel with_all_checks(const ir::Plan& plan) {
  return ir::make_variant(plan, std::vector<bool>(plan.preconditions.margins.size(), false),
                          ir::Audience::People);
}

// A serial loop around grids has no cells of its own, and runs only as one cooperative kernel.
std::string list_loop(ir::Kernel kernel) {
  const bool has_cells = ir::parallel_loop_of(kernel) != nullptr;
  ir::name_counters(kernel);
  const ir::Plan plan = ir::make_plan(std::move(kernel));
  if (has_cells) return list_kernels(plan);
  const auto steps = schedule::plan_collective(with_all_checks(plan));
  return steps ? without_unused_locals(list_collective(*steps)) : "";
}

// A line may have several loops, and a helper several callers.
void make_names_distinct(std::vector<ir::Kernel>& loops) {
  std::map<std::string, int> uses;
  for (ir::Kernel& loop : loops) {
    if (const int count = ++uses[loop.name]; count > 1) loop.name += fmt::format("_{}", count);
  }
}

}  // namespace

std::string list_for_opencl(std::vector<ir::Kernel> kernels) {
  make_names_distinct(kernels);
  std::string text = prelude_for_plain_memory();
  for (ir::Kernel& kernel : kernels) {
    if (!ir::parallel_loop_of(kernel)) continue;
    put_in_plain_memory(kernel);
    const ir::Plan plan = ir::make_plan(std::move(kernel));
    text += print_scheduled({.kernel = with_all_checks(plan)}, false, "_kernel").text;
  }
  return text;
}

std::string list_plain(std::vector<ir::Kernel> loops, const ir::Kernel& serial) {
  make_names_distinct(loops);
  std::string cuda;
  for (ir::Kernel& loop : loops) cuda += "\n" + list_loop(std::move(loop));
  cuda.insert(0, cuda_prelude_used_by(cuda));
  return fmt::format(
      "// The plain kernel {}. {}\n\n{}\n// The serial code, which runs on the host. `--standalone` gives it "
      "in a form that builds.\n"
      "#if 0\n{}#endif\n",
      as_comment(serial.name),
      loops.empty() ? "None of its loops has CUDA of its own."
                    : "A call compiles each parallel loop for the types of the values that it meets.",
      cuda,
      without_unused_locals(
          HostPrinter::print(with_all_checks(ir::make_plan(serial)), ir::Audience::People).text));
}

}  // namespace percuda::emit
