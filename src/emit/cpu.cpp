#include "src/emit/cpu.hpp"

#include <fmt/core.h>

#include <set>

#include "src/emit/block_level.hpp"
#include "src/emit/cpu_block_prelude.hpp"
#include "src/emit/cpu_prelude.hpp"
#include "src/emit/cursor_prelude.hpp"
#include "src/emit/extra_prelude.hpp"
#include "src/emit/gang_printer.hpp"
#include "src/emit/host_prelude.hpp"
#include "src/emit/host_printer.hpp"
#include "src/emit/panels_prelude.hpp"
#include "src/emit/product_printer.hpp"
#include "src/emit/serial_prelude.hpp"
#include "src/emit/texture_prelude.hpp"
#include "src/ir/memory_kinds.hpp"
#include "src/ir/walk.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {
namespace {

void find_builtins(const ir::Kernel& kernel, std::set<std::string>& declarations) {
  for (const ir::Kernel& sub : kernel.subs) find_builtins(sub, declarations);
  ir::for_each_stmt(kernel.body, [&](const ir::Stmt& stmt) {
    ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) {
      const auto* call = expr->as<ir::CallBuiltin>();
      if (!call) return;
      const bool is_float = expr->primitive() == ir::Primitive::F32;
      const std::string type = is_float ? "float" : "double";
      const std::string parameters = joined(std::vector<std::string>(call->builtin->arity, type), ", ");
      declarations.insert(fmt::format("extern \"C\" {} {}{}({});\n", type, call->builtin->c_name,
                                      is_float ? "f" : "", parameters));
    });
  });
}

// Only the kernel's own `*` may be fused with a sum; a product that must be rounded goes through the prelude.
// Clang does that within an expression. Under `fast` LLVM does, and hands the leave on to products near by.
Emitted with_prelude(Emitted emitted, const ir::Kernel& kernel, std::string_view more) {
  std::set<std::string> builtins;
  find_builtins(kernel, builtins);
  emitted.text = fmt::format(
      "#pragma clang fp contract(off)\n#define PC_FUNCTION inline __attribute__((always_inline))\n"
      "namespace pc {{\nconstexpr int gang = {};\n}}\n{}{}{}\n{}\n#pragma clang fp contract({})\n{}",
      ir::gang_size, cpu_prelude, extra_prelude(kernel), more, joined({builtins.begin(), builtins.end()}, ""),
      kernel.allows_contraction ? "fast" : "on", emitted.text);
  return emitted;
}

}  // namespace

Emitted emit_host(const ir::Kernel& kernel) {
  const std::string cursor(kernel.generator ? cursor_prelude : "");
  return with_prelude(HostPrinter::print(kernel), kernel,
                      cursor + std::string(serial_prelude) + std::string(host_prelude));
}

Emitted emit_cpu(const ir::Kernel& kernel, const ir::CpuSchedule& schedule,
                 const std::vector<bool>& is_shared) {
  const std::string textures(ir::uses_space(kernel, MemoryKind::Space::Texture) ? texture_prelude : "");
  if (kernel.is_block_level()) {
    return with_prelude(print_blocks_for_cpu(kernel, is_shared), kernel,
                        textures + std::string(cpu_block_prelude));
  }
  if (kernel.has_coarse_cells) {
    return with_prelude(SerialPrinter(kernel, schedule, is_shared).print(), kernel,
                        textures + std::string(serial_prelude));
  }
  if (!schedule.lane_axis)
    return with_prelude(CpuPrinter(kernel, schedule, is_shared).print(), kernel, textures);
  return with_prelude(GangPrinter(kernel, schedule, is_shared).print(), kernel,
                      textures + std::string(ir::has_loops(kernel.body) ? panels_prelude : ""));
}

Emitted emit_cpu(const ir::Kernel& kernel, const schedule::Phases& phases) {
  const std::string textures(ir::uses_space(kernel, MemoryKind::Space::Texture) ? texture_prelude : "");
  return with_prelude(phases.schedule.band_axis ? ProductPrinter(kernel, phases).print()
                                                : PhasePrinter(kernel, phases).print(),
                      kernel, textures + std::string(panels_prelude));
}

}  // namespace percuda::emit
