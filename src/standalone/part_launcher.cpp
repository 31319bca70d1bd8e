#include "src/standalone/part_launcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/emit/c_expressions.hpp"
#include "src/schedule/inspect.hpp"
#include "src/standalone/dispatch.hpp"
#include "src/standalone/effort.hpp"
#include "src/standalone/spelling.hpp"

namespace percuda::standalone {
namespace {

// The tests by which the loop may still be left to serial code.
std::string appraisal_of(const Loop& loop, const Repertoire& repertoire, const std::string& attempt,
                         const std::string& grid) {
  if (!schedule::is_grid(repertoire.plan.kernel)) return fmt::format("!{}.suits_one_launch()", attempt);
  if (loop.is_nest) return grid + ".count() == 0";
  const Effort effort = effort_of_cell(repertoire);
  const bool may_be_narrow = loop.offload.has_inner_offload && effort.long_loops > 0 &&
                             loop.offload.kind == parallel::Offload::Kind::Loop;
  return fmt::format("{0}.count() == 0 || {1}!{2}.is_worth({0}, {3})", grid,
                     may_be_narrow ? fmt::format("!{}.is_wide_enough({}) || ", attempt, grid) : "", attempt,
                     effort.as_arguments());
}

}  // namespace

void add_part_launcher(const Loop& loop, std::size_t part, const std::string& name, Launcher& file) {
  const parallel::Offload& offload = loop.offload;
  const Repertoire& repertoire = loop.parts.at(part);
  const ir::Kernel& kernel = repertoire.plan.kernel;
  emit::Identifiers names;
  const std::string attempt = names.claim("attempt");
  Operands operands{names, names.claim("call"), names.claim("grid")};
  std::string parameters = "pc::Attempt& " + attempt;
  std::string addresses;
  std::string backups;
  std::string changes;
  for (std::size_t at = 0; at < kernel.arrays.size(); ++at) {
    const ir::Array& array = kernel.arrays[at];
    Operands::Array& spelt = operands.arrays.emplace_back();
    if (!array.comes_with_call()) continue;
    const std::string buffer = names.claim(array.name);
    parameters += ", pc::Buffer& " + buffer;
    spelt.elements = names.claim(buffer + "_data");
    for (int axis = 0; axis < array.rank; ++axis)
      spelt.extents.push_back(fmt::format("{}.shape[{}]", buffer, axis));
    addresses += fmt::format("const auto {} = {}.to_{}<{}>();\n", spelt.elements, buffer,
                             array.written ? "write" : "read", element_type(array.storage));
    if (!array.written || !offload.reads_what_it_writes || !loop.is_callers(offload.parts[part].arrays[at]))
      continue;
    backups += fmt::format("{}.back_up({});\n", attempt, buffer);
    changes += fmt::format("{}.note_change({});\n", attempt, buffer);
  }
  std::vector<std::string> extents;
  const emit::CExpressions spelling(kernel);
  for (const ir::Input& input : kernel.inputs) {
    const std::string& value = operands.inputs.emplace_back(names.claim(kernel[input.variable].name));
    parameters += fmt::format(", {} {}", spelling.type(input.variable), value);
    if (input.from == ir::Input::From::GridExtent)
      extents.push_back(fmt::format("{}.length_from({})", attempt, value));
  }

  std::string body = fmt::format("pc::Call& {} = {}.call;\n", operands.call, attempt);
  if (!extents.empty())
    body += fmt::format("const pc::Grid {}{{{}}};\n", operands.grid, joined(extents, ", "));
  body += fmt::format("if ({}) return;\n{}{}if ({}.error()) return;\n\n",
                      appraisal_of(loop, repertoire, attempt, operands.grid), addresses,
                      offload.may_fail_after_writing ? std::exchange(backups, "") : "", operands.call);
  const LoopContext context{offload.needs_serial_errors || offload.writes_lists ? backups : "", backups,
                            attempt + ".largest_size()"};
  const Dispatch dispatch = print_dispatch(repertoire, std::move(operands), &context);
  file.kernels += dispatch.kernels;
  file.functions += fmt::format("// Launches a kernel of line {}.\nvoid {}({}) {{\n{}{}{}}}\n\n",
                                kernel.span.line(), name, parameters, body, dispatch.body, changes);
  file.bytes_of_board = std::max(file.bytes_of_board, repertoire.bytes_of_board());
  file.can_fail |= dispatch.can_fail;
}

}  // namespace percuda::standalone
