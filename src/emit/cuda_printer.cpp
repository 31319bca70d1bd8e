#include "src/emit/cuda_printer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "src/emit/block_level.hpp"
#include "src/emit/constants_prelude.hpp"
#include "src/emit/cuda_block_prelude.hpp"
#include "src/emit/cuda_prelude.hpp"
#include "src/emit/extra_prelude.hpp"
#include "src/emit/images_prelude.hpp"
#include "src/ir/memory_kinds.hpp"
#include "src/ir/walk.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {

Emitted CudaPrinter::print(std::string_view suffix) && {
  std::string body =
      stoppable_ ? fmt::format("[[maybe_unused]] pc::u32 {} = {};\n", trips_name(), first_trip()) : "";
  body += function_body(kernel().body);
  add_pointer(Parameter::Meaning::Fault, "pc::Fault*", fault_name());
  result().entry = spelling().claim(kernel().name + std::string(suffix));
  result().text = function("extern \"C\" __global__ void " + attributes() + result().entry, body);
  return std::move(result());
}

std::string CudaPrinter::parallel(const ir::Parallel& nest) {
  const int axes = result().axes = static_cast<int>(nest.axes.size());
  std::string text;
  std::vector<std::string> counters;
  std::vector<std::string> outside;
  for (int axis = 0; axis < axes; ++axis) {
    const auto& [counter, extent] = nest.axes[axis];
    const std::string name = counters.emplace_back(spelling().name(counter));
    const std::string first = spelling().claim(name + "_first");
    const auto type = std::get<ir::Primitive>(kernel()[counter].type);
    add_parameter({Parameter::Meaning::FirstOfAxis, type, 0, axis}, first);
    text += fmt::format("const {0} {1} = {2} + {0}(blockIdx.{3}) * {0}(blockDim.{3}) + {0}(threadIdx.{3});\n",
                        spelling().type(type), name, first, "xyz"[axes - 1 - axis]);
    outside.push_back(fmt::format("{} >= {}", name, spelling().expr(*extent)));
  }
  text += fmt::format("if ({}) return;\n[[maybe_unused]] const pc::u64 {} = {};\n\n", joined(outside, " || "),
                      cell_name(), cell_number(nest, counters));
  return text + function_body(nest.body);
}

// NVRTC unrolls every loop that it can, and its time grows with the square of the result.
CPrinter::LoopFrame CudaPrinter::frame_of(const ir::For& loop) {
  constexpr int most_unrolled_loops = 48;
  LoopFrame frame = FunctionPrinter::frame_of(loop);
  if (!is_short(loop) && ++long_loops_ > most_unrolled_loops) frame.head.insert(0, "#pragma unroll 1\n");
  return frame;
}

std::string CudaPrinter::update(const ir::Update& update) {
  const Storage storage = update.array->array_type().storage;
  const std::string element = spelling().element(*update.array, *update.index);
  const std::string addition = update.addend ? fmt::format("pc::fetch_add({}, {})", element,
                                                           spelling().stored(*update.addend, storage))
                                             : "";
  // The hardware's float addition rounds twice, so it waits until the element proves to be shared.
  if (update.addend && (storage != Storage::F32 || kernel().allows_contraction)) {
    return has_checks(update.body) ? "{\n" + indented(update_from(update, addition)) + "}\n"
                                   : addition + ";\n";
  }

  const std::string shared = spelling().claim("shared");
  std::string attempt = update_from(update, shared + ".seen");
  attempt += fmt::format("if ({}.replace({})) break;\n", shared, spelling().stored(*update.value, storage));
  if (update.addend) attempt += addition + ";\nbreak;\n";
  return fmt::format("for (pc::Shared {}({});;) {{\n{}}}\n", shared, element, indented(attempt));
}

std::string CudaPrinter::start_of_trip() {
  if (!stoppable_) return "";
  return fmt::format("if (pc::should_stop({}, {}, {})) return;\n", fault_name(), cell_name(), trips_name());
}

Emitted print_cells(const ir::Kernel& kernel, bool stoppable, std::string_view suffix) {
  return kernel.is_block_level() ? print_blocks_for_gpu(kernel, stoppable, suffix)
                                 : CudaPrinter(kernel, stoppable).print(suffix);
}

Emitted with_cuda_prelude(Emitted function, const ir::Kernel& kernel) {
  std::string text = std::string(cuda_prelude) + extra_prelude(kernel);
  if (kernel.is_block_level()) text += cuda_block_prelude;
  if (std::ranges::any_of(kernel.arrays, ir::is_image)) text += images_prelude;
  if (ir::uses_space(kernel, MemoryKind::Space::Constant)) text += constants_prelude;
  function.text = fmt::format("{}\n{}", text, function.text);
  return function;
}

}  // namespace percuda::emit
