#include "src/standalone/interface.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/ir/memory_kinds.hpp"
#include "src/ir/walk.hpp"
#include "src/standalone/standalone.hpp"
#include "src/support/text.hpp"

namespace percuda::standalone {
namespace {

// C has no half float, so one is its bits.
std::string c_type_of(Storage storage) {
  if (storage == Storage::F16) return "uint16_t";
  const StorageInfo& type = info(storage);
  if (!type.is_integer) return storage == Storage::F32 ? "float" : "double";
  return fmt::format("{}int{}_t", type.least < 0 ? "" : "u", 8 * type.bytes);
}

void refuse_unless(bool condition, Span span, const std::string& construct, const std::string& way_round) {
  if (!condition) not_supported(span, "--standalone for " + construct, way_round);
}

void check_kernel(const Program& program, const ir::Kernel& kernel) {
  refuse_unless(
      !program.core().is_plain(), kernel.span, "a plain kernel, whose serial code needs PerCUDA's runtime",
      "give the loop a grid kernel of its own, with `size`; `--emit cuda` shows the loops as they are");
  refuse_unless(!ir::has_memory_kinds(kernel), kernel.span, "constant memory, textures or surfaces",
                "use ordinary arrays, or take the kernel alone with `--emit cuda`");
  refuse_unless(std::ranges::count(kernel.arrays, ir::Array::Role::Text, &ir::Array::role) == 0, kernel.span,
                "a kernel that has strings or hashes", "pass their bytes, or a table, as an array");
  ir::for_each_stmt(kernel.body, [](const ir::Stmt& stmt) {
    refuse_unless(!stmt.as<ir::Print>(), stmt.span, "a kernel that prints",
                  "take the statement out, and call printf in the CUDA");
  });
}

Storage storage_of_scalar(const Parameter& parameter, ScalarArgument sort) {
  refuse_unless(sort != ScalarArgument::Undef && sort != ScalarArgument::Text &&
                    parameter.declared_type != Storage::F16,
                parameter.span, "an argument that is undef, a string or a half float",
                "make it a number of a type that C has");
  if (parameter.declared_type) return *parameter.declared_type;
  if (sort == ScalarArgument::Fraction) return Storage::F64;
  if (sort == ScalarArgument::Small) return Storage::I32;
  return sort == ScalarArgument::Signed ? Storage::I64 : Storage::U64;
}

}  // namespace

Interface::Interface(const Program& program, const Signature& signature, const ir::Kernel& kernel) {
  check_kernel(program, kernel);
  const std::string launcher = names.claim(kernel.name + "_launch");
  for (const char* suffix : {"_kernel", "_checked_kernel"}) names.claim(kernel.name + suffix);

  std::vector<std::string> declared;
  for (std::size_t position = 0; position < signature.given; ++position) {
    const Parameter& parameter = program.parameters()[position];
    Argument& argument = arguments.emplace_back(Argument{"$" + parameter.name, names.claim(parameter.name)});
    const auto* array = std::get_if<ArrayArgument>(&signature.arguments[position]);
    if (!array) {
      const Storage storage =
          storage_of_scalar(parameter, std::get<ScalarArgument>(signature.arguments[position]));
      declared.push_back(fmt::format("{} {}", c_type_of(storage), argument.name));
      continue;
    }
    refuse_unless(array->is_typed, parameter.span, "an array that has no type",
                  fmt::format("write {}:TYPE, such as {}:d", parameter.name, parameter.name));
    argument.elements = array->storage;
    argument.written = parameter.written;
    declared.push_back(
        fmt::format("{}{}* {}", argument.written ? "" : "const ", c_type_of(array->storage), argument.name));
    for (int axis = 0; axis < array->rank; ++axis) {
      argument.extents.push_back(names.claim(fmt::format("{}_extent{}", argument.name, axis)));
      declared.back() += ", int64_t " + argument.extents.back();
    }
  }
  if (program.core().seed) declared.push_back("uint64_t " + (seed = names.claim("seed")));
  declared.push_back("struct CUstream_st* " + (stream = names.claim("stream")));

  head = fmt::format("const char* {}(\n    {})", launcher, joined(declared, ",\n    "));
  comment = fmt::format(
      "// Runs the Perl kernel `{}` on the current GPU, and waits for it. The stream may be null.\n"
      "// An array is dense, with its last subscript varying fastest. If it is on the host, it is copied.\n"
      "// Returns null, or a message that lasts until this thread's next launch.\n",
      emit::as_comment(kernel.name));
}

std::string header(const Program& program, const Signature& signature, const ir::Plan& plan) {
  const Interface interface(program, signature, plan.kernel);
  return fmt::format(
      "{}.\n\n#pragma once\n\n#include <stdint.h>\n\nstruct CUstream_st;\n\n"
      "#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{}{};\n\n#ifdef __cplusplus\n}}\n#endif\n",
      banner, interface.comment, interface.head);
}

}  // namespace percuda::standalone
