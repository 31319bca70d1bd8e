#include "src/standalone/refusals.hpp"

#include <algorithm>

#include "src/ir/make.hpp"
#include "src/ir/memory_kinds.hpp"
#include "src/ir/walk.hpp"

namespace percuda::standalone {

void refuse(Span span, const std::string& construct, const std::string& way_round) {
  not_supported(span, "--standalone for " + construct, way_round);
}

void check_needs_no_runtime(const ir::Kernel& kernel) {
  if (ir::has_memory_kinds(kernel)) {
    refuse(kernel.span, "constant memory, textures or surfaces",
           "use ordinary arrays, or take the kernel alone with `--emit cuda`");
  }
  ir::for_each_stmt(kernel.body, [](const ir::Stmt& stmt) {
    if (stmt.as<ir::Print>())
      refuse(stmt.span, "a kernel that prints", "take the statement out, and call printf in the CUDA");
    if (stmt.as<ir::Call>()) refuse(stmt.span, "a sub that calls itself", "write it as a loop");
    const auto* routine = stmt.as<ir::Perform>();
    if (routine && routine->routine == ir::Routine::NewList &&
        ir::constant_truth(*routine->operands[1]) != false)
      refuse(stmt.span, "a hash", "use an array");
  });
  if (std::ranges::count(kernel.arrays, ir::Array::Role::Text, &ir::Array::role) > 0)
    refuse(kernel.span, "a kernel that has strings or hashes", "pass their bytes, or a table, as an array");
}

}  // namespace percuda::standalone
