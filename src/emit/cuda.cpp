#include "src/emit/cuda.hpp"

#include <fmt/core.h>

#include "src/emit/cuda_prelude.hpp"
#include "src/emit/cuda_printer.hpp"
#include "src/emit/extra_prelude.hpp"
#include "src/ir/types.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {
namespace {

std::string describe_preconditions(const ir::Plan& plan) {
  const auto name_of = [&](ir::Symbol symbol) {
    if (symbol.array) {
      return fmt::format("{}_extent{}", plan.kernel[*symbol.array].name.substr(1), symbol.position);
    }
    return plan.kernel[plan.kernel.inputs[symbol.position].variable].name;
  };
  std::string text = "// For calls where none of these is negative, which keeps indices in range:\n";
  for (const ir::Bound margin : plan.preconditions.margins) {
    text += fmt::format("//   {}\n", as_comment(plan.preconditions.table.to_string(margin, name_of)));
  }
  return text;
}

}  // namespace

Emitted emit_cuda(const ir::Kernel& kernel, bool stoppable) {
  return with_cuda_prelude(CudaPrinter(kernel, stoppable).print("_kernel"), kernel);
}

std::string list_cuda(const ir::Plan& plan) {
  const auto variant = [&](bool holds, std::string_view suffix) {
    const ir::Kernel kernel =
        ir::make_variant(plan, std::vector<bool>(plan.preconditions.margins.size(), holds));
    return CudaPrinter(kernel, false).print(suffix).text;
  };
  std::string text =
      fmt::format("// The Perl kernel {}, compiled by PerCUDA. It follows the prelude.\n{}{}\n",
                  as_comment(plan.kernel.name), cuda_prelude, extra_prelude(plan.kernel));
  text += "// Launch one thread for each cell, with the last subscript along x and each `_first` zero.\n";
  if (ir::index_type(plan.kernel) == ir::Primitive::I32) {
    text += "// Sizes and `int` parameters are below 2**30.\n";
  }
  if (plan.preconditions.margins.empty()) return text + variant(true, "_kernel");
  return text + describe_preconditions(plan) + variant(true, "_kernel") + "\n// For any other call.\n" +
         variant(false, "_checked_kernel");
}

}  // namespace percuda::emit
