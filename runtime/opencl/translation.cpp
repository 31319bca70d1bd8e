#include "runtime/opencl/translation.hpp"

#include <fmt/core.h>

#include "runtime/jit/jit.hpp"
#include "runtime/opencl/soft_doubles_text.hpp"
#include "runtime/opencl/support_text.hpp"
#include "runtime/opencl/warps_text.hpp"
#include "runtime/opencl/words_text.hpp"

namespace percuda::opencl {
namespace {

std::string defined_if(bool condition, std::string_view name) {
  return condition ? fmt::format("#define {}\n", name) : "";
}

// The prelude has no PTX for an architecture this old.
std::string cuda_words(const Dialect& dialect) {
  return fmt::format("#define PC_OPENCL\n#undef __CUDA_ARCH__\n#define __CUDA_ARCH__ {}\n{}{}{}\n",
                     dialect.has_warps ? dialect.architecture * 10 : 100,
                     defined_if(!dialect.has_warps, "PC_OPENCL_WITHOUT_WARPS"),
                     defined_if(dialect.is_processor, "PC_OPENCL_PROCESSOR"), opencl_words_text);
}

std::string settings(const devices::Source& source, const Dialect& dialect) {
  const std::string block = source.block
                                ? fmt::format("{}, {}, {}", source.block->x, source.block->y, source.block->z)
                                : "threads, 1, 1";
  return defined_if(dialect.architecture != 0, "PC_NVIDIA") +
         defined_if(!dialect.has_warps, "PC_OPENCL_WITHOUT_WARPS") +
         defined_if(dialect.has_doubles, "PC_DOUBLES") +
         defined_if(dialect.rounds_floats, "PC_ROUNDS_FLOATS") +
         fmt::format(
             "#ifndef PC_BLOCK_OF\n#define PC_BLOCK_OF(threads) "
             "__attribute__((reqd_work_group_size({})))\n#endif\n\n",
             block);
}

// PoCL crashes on some kernels with barriers, and gets others wrong. So on a processor one work-item runs a
// block's threads, and these stand in for OpenCL's own functions.
std::string threads_of_one_work_item(const devices::Source& source, const jit::OpenClProgram& program) {
  if (program.kernels.empty() || !program.kernels.front().is_one_work_item) return "";
  const auto [x, y, z] =
      source.block.value_or(devices::Dim3{static_cast<unsigned>(program.kernels.front().threads)});
  return fmt::format(
      "#undef PC_BLOCK_OF\n#undef get_local_size\n#undef get_local_id\n#define PC_BLOCK_OF(threads)\n"
      "#define get_local_size(axis) (axis == 0 ? {0} : axis == 1 ? {1} : {2})\n"
      "#define get_local_id(axis) (pc_running / (axis == 0 ? 1 : axis == 1 ? {0} : {0} * {1}) % "
      "get_local_size(axis))\n\n",
      x, y, z);
}

}  // namespace

jit::OpenClProgram translate(const devices::Source& source, const Dialect& dialect) {
  jit::OpenClProgram program =
      jit::as_opencl(cuda_words(dialect) + source.text,
                     {.has_doubles = dialect.has_doubles,
                      .threads_stay_together = source.threads_stay_together || dialect.has_warps,
                      .has_barriers = !dialect.is_processor});
  const auto if_used = [&](std::string_view word, std::string_view part) {
    return program.text.find(word) == std::string::npos ? "" : part;
  };
  program.text = fmt::format(
      "{}{}{}{}{}{}", settings(source, dialect), opencl_support_text, if_used("pc_Warp", opencl_warps_text),
      if_used("pc_soft_", opencl_soft_doubles_text), threads_of_one_work_item(source, program), program.text);
  return program;
}

std::string list(const std::string& cuda_text) {
  return "// Compiled by PerCUDA. The kernels follow the helpers.\n"
         "// Launch one work-item for each cell, with the last subscript along dimension 0. Each `offset` "
         "and\n"
         "// each `first` is zero. The manual's opencl.md describes the last buffers.\n\n"
         "#define PC_BLOCK_OF(threads)  // Launch work-groups of the kernel's `block`.\n" +
         translate({.text = cuda_text, .threads_stay_together = false}, {}).text;
}

}  // namespace percuda::opencl
