#include "src/emit/cpu.hpp"

#include <fmt/core.h>

#include <set>

#include "src/emit/cpu_prelude.hpp"
#include "src/emit/gang_printer.hpp"
#include "src/ir/walk.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {
namespace {

std::string declare_builtins(const ir::Kernel& kernel) {
  std::set<std::string> declarations;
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
  std::string text;
  for (const std::string& declaration : declarations) text += declaration;
  return text;
}

}  // namespace

// Only the kernel's own `*` may be fused with a sum; a product that must be rounded goes through the prelude.
Emitted emit_cpu(const ir::Kernel& kernel, const ir::CpuSchedule& schedule,
                 const std::vector<bool>& is_shared) {
  Emitted emitted = schedule.lane_axis ? GangPrinter(kernel, schedule, is_shared).print()
                                       : CpuPrinter(kernel, schedule, is_shared).print();
  emitted.text = fmt::format(
      "#pragma clang fp contract(off)\n#define PC_FUNCTION inline __attribute__((always_inline))\n"
      "namespace pc {{\nconstexpr int gang = {};\n}}\n{}\n{}\n#pragma clang fp contract(fast)\n{}",
      ir::gang_size, cpu_prelude, declare_builtins(kernel), emitted.text);
  return emitted;
}

}  // namespace percuda::emit
