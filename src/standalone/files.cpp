// Puts the two files together.

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "src/emit/cuda.hpp"
#include "src/emit/unused_locals.hpp"
#include "src/emit/used_prelude.hpp"
#include "src/standalone/dispatch.hpp"
#include "src/standalone/launcher_prelude.hpp"
#include "src/support/text.hpp"

namespace percuda::standalone {
namespace {

std::string workspace_type(const Interface& interface, const Repertoire& repertoire) {
  std::size_t board = 0;
  for (const Versions* versions : {&repertoire.in_range, &repertoire.checked}) {
    for (const Version& version : *versions) {
      const auto* plan = std::get_if<schedule::CollectivePlan>(&version.form);
      board = std::max(board, plan ? plan->bytes_of_board() : 0);
    }
  }
  return interface.workspace_type(board);
}

std::string defined(const Interface::Function& function, const std::string& body) {
  return fmt::format("\n{}extern \"C\" {} {{\n{}}}\n", function.comment, function.head, body);
}

// The three functions of the interface, and the one that they share.
std::string launchers(const Subject& subject, Interface& interface, const Dispatch& dispatch,
                      const std::string& call) {
  const auto is_array = [](const Interface::Argument& argument) { return argument.elements.has_value(); };
  const std::string type = interface.names.claim("Call");
  const std::string start = interface.names.claim("start");
  const std::string own = interface.names.claim("own_workspace");
  const std::string starting = fmt::format("{}({}{});\n", start, interface.passed_parameters(), call);
  const auto declared = [&](const std::string& workspace, bool waits) {
    return fmt::format("{} {}({}, {}, /*waits=*/{});\n", type, call, interface.stream, workspace, waits);
  };
  const bool can_fail = !dispatch.messages.empty();

  std::string text = fmt::format(
      "namespace {{\n\n__device__ {0} {1};\n\nusing {2} = pc::Call</*Arrays=*/{3}, /*SizeBits=*/{4}>;\n\n{5}"
      "// Checks the arguments, and puts the kernel that suits them on the stream.\n"
      "void {6}({7}{2}& {8}) {{\n{9}}}\n\n}}  // namespace\n",
      interface.symbol("workspace"), own, type, std::ranges::count_if(interface.arguments, is_array),
      subject.signature.sizes_are_small ? 30 : 62, dispatch.messages, start, interface.declared_parameters(),
      call, dispatch.body);
  const std::string waiting = fmt::format("return {}.wait();\n", call);
  text += defined(interface.launch(), declared("&" + own, true) + starting +
                                          (can_fail ? call + ".take_fault();\n" : "") + waiting);
  text += defined(interface.enqueue(), declared(interface.workspace, false) + starting +
                                           fmt::format("return {}.error();\n", call));
  const std::string taking = fmt::format("if ({0}.use_given_workspace()) {0}.take_fault();\n", call);
  return text + defined(interface.finish(),
                        declared(interface.workspace, false) + (can_fail ? taking : "") + waiting);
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

}  // namespace

std::string header(const Subject& subject) {
  const Interface interface(subject);
  std::string declarations = workspace_type(interface, choose_versions(subject));
  for (const Interface::Function& function : {interface.launch(), interface.enqueue(), interface.finish()}) {
    declarations += fmt::format("\n{}{};\n", function.comment, function.head);
  }
  return fmt::format(
      "{}.\n\n#pragma once\n\n#include <stdint.h>\n\nstruct CUstream_st;\n\n"
      "#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{}\n#ifdef __cplusplus\n}}\n#endif\n",
      banner, declarations);
}

// Each file trims the helpers in its own way, so they are in a namespace of the file's own.
std::string source(const Subject& subject) {
  Interface interface(subject);
  const Repertoire repertoire = choose_versions(subject);
  const std::string call = interface.names.claim("call");
  const Dispatch dispatch = print_dispatch(subject, repertoire, interface, call);
  const std::string kernels = emit::without_unused_locals(dispatch.kernels);
  const std::string host = launchers(subject, interface, dispatch, call);

  const auto [includes, all_helpers] = split_off_includes(launcher_prelude);
  const std::string host_helpers = emit::used_prelude(all_helpers, host);
  const std::string helpers = emit::cuda_prelude_used_by(kernels + host, host_helpers);
  const std::string space = interface.symbol("helpers");
  const auto in_own_namespace = [&](std::string text) {
    constexpr std::string_view shared = "namespace pc";
    for (std::size_t at = 0; (at = text.find(shared, at)) != std::string::npos; at += shared.size()) {
      text.replace(at, shared.size(), fmt::format("namespace {}", space));
    }
    return text;
  };
  return fmt::format(
      "{}. It builds with `nvcc -std=c++17 -c`.\n"
      "// First come the helpers that the kernels use, then the kernels, and last the host's side.\n\n"
      "{}\nnamespace pc = {};\n{}\n#ifndef __CUDACC_RTC__\n\n{}\n\n{}\n{}\n{}\n#endif\n",
      banner, in_own_namespace(helpers), space, kernels, includes, in_own_namespace(host_helpers),
      workspace_type(interface, repertoire), host);
}

}  // namespace percuda::standalone
