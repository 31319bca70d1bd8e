#include "src/emit/cuda.hpp"

#include <fmt/core.h>

#include "src/emit/cuda_prelude.hpp"
#include "src/emit/function_printer.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {
namespace {

class CudaPrinter final : public FunctionPrinter {
 public:
  CudaPrinter(const ir::Kernel& kernel, bool stoppable) : FunctionPrinter(kernel), stoppable_(stoppable) {}

  // The result's text is the function alone.
  Emitted print(std::string_view suffix) && {
    std::string body = stoppable_ ? fmt::format("[[maybe_unused]] pc::u32 {} = 0;\n", trips_name()) : "";
    body += function_body(kernel().body);
    add_pointer(Parameter::Meaning::Fault, "pc::Fault*", fault_name());
    result().entry = spelling().claim(kernel().name + std::string(suffix));
    result().text = function("extern \"C\" __global__ void " + result().entry, body);
    return std::move(result());
  }

 private:
  std::string parallel(const ir::Parallel& nest) override {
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
      text +=
          fmt::format("const {0} {1} = {2} + {0}(blockIdx.{3}) * {0}(blockDim.{3}) + {0}(threadIdx.{3});\n",
                      spelling().type(type), name, first, "xyz"[axes - 1 - axis]);
      outside.push_back(fmt::format("{} >= {}", name, spelling().expr(*extent)));
    }
    text += fmt::format("if ({}) return;\n[[maybe_unused]] const pc::u64 {} = {};\n\n",
                        joined(outside, " || "), cell_name(), cell_number(nest, counters));
    return text + function_body(nest.body);
  }

  std::string update(const ir::Update& update) override {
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

  std::string start_of_trip() override {
    if (!stoppable_) return "";
    return fmt::format("if (pc::should_stop({}, {}, {})) return;\n", fault_name(), cell_name(), trips_name());
  }

  bool stoppable_;
};

std::string describe_preconditions(const ir::Plan& plan) {
  const auto name_of = [&](ir::Symbol symbol) {
    if (symbol.array) {
      return fmt::format("{}_extent{}", plan.kernel[*symbol.array].name.substr(1), symbol.position);
    }
    return plan.kernel[plan.kernel.inputs[symbol.position].variable].name;
  };
  std::string text = "// For calls where none of these is negative, which keeps indices in range:\n";
  for (const ir::Bound margin : plan.preconditions.margins) {
    text += fmt::format("//   {}\n", as_comment(plan.preconditions.table.to_string(margin, name_of)));
  }
  return text;
}

}  // namespace

Emitted emit_cuda(const ir::Kernel& kernel, bool stoppable) {
  Emitted emitted = CudaPrinter(kernel, stoppable).print("_kernel");
  emitted.text = fmt::format("{}\n{}", cuda_prelude, emitted.text);
  return emitted;
}

std::string list_cuda(const ir::Plan& plan) {
  const auto variant = [&](bool holds, std::string_view suffix) {
    const ir::Kernel kernel =
        ir::make_variant(plan, std::vector<bool>(plan.preconditions.margins.size(), holds));
    return CudaPrinter(kernel, false).print(suffix).text;
  };
  std::string text = fmt::format("// The Perl kernel {}, compiled by PerCUDA. It follows the prelude.\n{}\n",
                                 as_comment(plan.kernel.name), cuda_prelude);
  text += "// Launch one thread for each cell, with the last subscript along x and each `_first` zero.\n";
  if (ir::index_type(plan.kernel) == ir::Primitive::I32) {
    text += "// Sizes and `int` parameters are below 2**30.\n";
  }
  if (plan.preconditions.margins.empty()) return text + variant(true, "_kernel");
  return text + describe_preconditions(plan) + variant(true, "_kernel") + "\n// For any other call.\n" +
         variant(false, "_checked_kernel");
}

}  // namespace percuda::emit
