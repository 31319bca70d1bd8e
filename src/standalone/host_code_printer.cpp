#include "src/standalone/host_code_printer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/emit/c_text.hpp"
#include "src/emit/host_printer.hpp"
#include "src/support/text.hpp"

namespace percuda::standalone {

// GCC fuses a product with a sum even across a call, if the processor can.
HostCodePrinter::HostCodePrinter(const ir::Kernel& kernel) : CPrinter(kernel, Processor::Cpu) {
  if (!kernel.allows_contraction) emit::spell_powers_as_perl(spelling());
  spelling().add_shortcut([this](const ir::Expr& expr) -> std::optional<std::string> {
    if (!expr.is(ir::Op::Multiply) || spelling().may_fuse(expr)) return std::nullopt;
    return fmt::format("pc::rounded_product({})", spelling().arguments(expr.operands));
  });
}

std::string HostCodePrinter::with_initialisers(std::string_view code) {
  constexpr std::string_view empty = "{};";
  std::vector<std::string> lines;
  for (const std::string_view line : split(code, '\n')) {
    const std::string_view statement = trimmed(line);
    const std::size_t equals = statement.find(" = ");
    const std::string_view name = statement.substr(0, equals);
    const bool joins = equals != std::string_view::npos && !lines.empty() &&
                       lines.back().ends_with(fmt::format(" {}{}", name, empty)) &&
                       std::ranges::count(emit::identifiers_in(statement), name, &emit::Mention::name) == 1;
    if (joins)
      lines.back().replace(lines.back().size() - empty.size(), empty.size(), statement.substr(equals));
    if (!joins) lines.emplace_back(line);
  }
  return joined(lines, "\n");
}

void HostCodePrinter::not_for_host() const {
  fail(Code::Internal, kernel().span,
       "internal error: a statement of a grid is in a standalone file's host code");
}

}  // namespace percuda::standalone
