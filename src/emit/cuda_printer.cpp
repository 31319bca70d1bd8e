#include "src/emit/cuda_printer.hpp"

#include <fmt/core.h>

#include <vector>

#include "src/emit/cuda_prelude.hpp"
#include "src/emit/extra_prelude.hpp"
#include "src/ir/walk.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {

Emitted CudaPrinter::print(std::string_view suffix) && {
  std::string body =
      stoppable_ ? fmt::format("[[maybe_unused]] pc::u32 {} = pc::first_trip;\n", trips_name()) : "";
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

Emitted with_cuda_prelude(Emitted function, const ir::Kernel& kernel) {
  function.text = fmt::format("{}{}\n{}", cuda_prelude, extra_prelude(kernel), function.text);
  return function;
}

}  // namespace percuda::emit
