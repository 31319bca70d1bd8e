// Puts the files together.

#include <fmt/core.h>

#include <set>
#include <utility>

#include "src/emit/cuda.hpp"
#include "src/emit/unused_locals.hpp"
#include "src/emit/used_prelude.hpp"
#include "src/standalone/grid_launcher.hpp"
#include "src/standalone/launcher_helpers.hpp"
#include "src/standalone/list_helpers.hpp"
#include "src/standalone/plain_launcher.hpp"
#include "src/standalone/refusals.hpp"
#include "src/support/text.hpp"

namespace percuda::standalone {
namespace {

std::string header_of(const Interface& interface, const Launcher& launcher) {
  std::string declarations = interface.array_type();
  std::vector<Interface::Function> functions{interface.launch()};
  if (launcher.can_enqueue) {
    declarations += "\n" + interface.workspace_type(launcher.bytes_of_board);
    functions.insert(functions.end(), {interface.enqueue(), interface.finish()});
  }
  for (const Interface::Function& function : functions)
    declarations += fmt::format("\n{}{};\n", function.comment, function.head);
  return fmt::format(
      "{}.\n\n#pragma once\n\n#include <stdint.h>\n\nstruct CUstream_st;\n\n"
      "#ifdef __cplusplus\nextern \"C\" {{\n#endif\n{}\n#ifdef __cplusplus\n}}\n#endif\n",
      banner, declarations);
}

std::string defined(const Interface::Function& function, const std::string& body) {
  return fmt::format("\n{}extern \"C\" {} {{\n{}}}\n", function.comment, function.head, body);
}

// The functions of the interface, and those that they share.
std::string host_side_of(const Subject& subject, Interface& interface, const Launcher& launcher) {
  const std::string& call = interface.call;
  const bool is_plain = subject.program.core().is_plain();
  const std::string_view type = is_plain ? "pc::PlainCall" : "pc::Call";
  const std::string start = interface.names.claim("start");
  const std::string own = interface.names.claim("own_workspace");
  const std::string starting = fmt::format("{}({}{});\n", start, interface.passed_parameters(), call);
  const auto declared = [&](const std::string& workspace, bool waits) {
    return fmt::format("{} {}({}, {}, /*will_wait=*/{}{});\n", type, call, interface.stream, workspace, waits,
                       subject.signature.sizes_are_small ? "" : ", /*bits_of_sizes=*/62");
  };

  std::string text = fmt::format(
      "{}\nnamespace {{\n\n__device__ {} {};\n\n{}// Checks the arguments, and {}.\nvoid {}({}{}& {}) "
      "{{\n{}}}\n\n}}  // namespace\n",
      interface.workspace_type(launcher.bytes_of_board) + interface.array_type(),
      interface.symbol("workspace"), own, launcher.functions,
      is_plain ? "runs the kernel" : "puts the kernel that suits them on the stream", start,
      interface.declared_parameters(), type, call, launcher.start);
  const std::string waiting = fmt::format("return {}.wait();\n", call);
  text += defined(interface.launch(), declared("&" + own, true) + starting +
                                          (launcher.can_fail && !is_plain ? call + ".take_fault();\n" : "") +
                                          interface.storing_of_results() + waiting);
  if (!launcher.can_enqueue) return text;
  text += defined(interface.enqueue(), declared(interface.workspace, false) + starting +
                                           fmt::format("return {}.error();\n", call));
  return text + defined(interface.finish(), declared(interface.workspace, false) +
                                                (launcher.can_fail ? call + ".take_earlier_fault();\n" : "") +
                                                waiting);
}

// The `#include` lines, each once and in order, and the rest.
std::pair<std::string, std::string> split_off_includes(std::string_view text) {
  std::set<std::string> includes;
  std::string rest;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("#include")) {
      includes.emplace(line);
    } else {
      rest.append(line).append("\n");
    }
  }
  return {joined({includes.begin(), includes.end()}, "\n"), rest};
}

// Each file trims the helpers in its own way, so they are in a namespace of the file's own.
std::string helpers_for(const std::string& kernels, const std::string& host, bool has_lists,
                        const std::string& space) {
  const auto [includes, all] =
      split_off_includes(fmt::format("{}\n{}", launcher_helpers, has_lists ? list_helpers : ""));
  const std::string for_host = emit::used_prelude(all, host);
  const auto in_own_namespace = [&](std::string text) {
    constexpr std::string_view shared = "namespace pc";
    for (std::size_t at = 0; (at = text.find(shared, at)) != std::string::npos; at += shared.size()) {
      text.replace(at, shared.size(), fmt::format("namespace {}", space));
    }
    return text;
  };
  return fmt::format("{}\nnamespace pc = {};\n\n#ifndef __CUDACC_RTC__\n\n{}\n\n{}\n#endif\n",
                     in_own_namespace(emit::cuda_prelude_used_by(kernels + host, for_host)), space, includes,
                     in_own_namespace(for_host));
}

}  // namespace

std::string Files::helpers_file() const {
  return fmt::format(
      "{}: the helpers of one kernel, first for the GPU and then for the host.\n\n#pragma once\n\n{}", banner,
      helpers);
}

std::string Files::source_file(const std::optional<std::string>& name_of_helpers) const {
  return fmt::format(
      "{}. It builds with `nvcc -std=c++17 -O2 -c`.\n// {} the kernels, and last the host's side.\n\n{}{}",
      banner, name_of_helpers ? "First come" : "First come the helpers, then",
      name_of_helpers ? fmt::format("#include \"{}\"\n", *name_of_helpers) : helpers, code);
}

Files make_files(const Subject& subject) {
  check_needs_no_runtime(subject.kernel);
  Interface interface(subject);
  Launcher launcher =
      (subject.program.core().is_plain() ? launcher_of_plain : launcher_of_grid)(subject, interface);
  const std::string kernels = emit::without_unused_locals(launcher.kernels);
  const std::string host = host_side_of(subject, interface, launcher);
  return {header_of(interface, launcher),
          helpers_for(kernels, host, launcher.has_lists, interface.symbol("helpers")),
          fmt::format("{}\n#ifndef __CUDACC_RTC__\n\n{}\n#endif\n", kernels, host),
          std::move(launcher.warnings)};
}

}  // namespace percuda::standalone
