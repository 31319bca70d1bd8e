#include "src/emit/cuda.hpp"

#include <fmt/core.h>

#include "src/emit/c_printer.hpp"
#include "src/emit/prelude_text.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {
namespace {

using Meaning = CudaParameter::Meaning;

class CudaPrinter final : public CPrinter {
 public:
  CudaPrinter(const ir::Kernel& kernel, bool stoppable) : CPrinter(kernel), stoppable_(stoppable) {}

  // The result's text is the function alone.
  CudaKernel print(std::string_view suffix) && {
    for (const ir::Input& input : kernel().inputs) spelling().name(input.variable);
    const std::string views = array_parameters();
    for (std::size_t at = 0; at < kernel().inputs.size(); ++at) {
      const ir::VariableId variable = kernel().inputs[at].variable;
      add_parameter({Meaning::Input, std::get<ir::Primitive>(kernel()[variable].type), at},
                    spelling().name(variable));
    }
    fault_ = spelling().claim("fault");
    cell_ = spelling().claim("cell");
    trips_ = spelling().claim("trips");

    const std::string body = function_body(kernel().body);
    std::string setup = views + own_arrays();
    if (result_.axes == 0) setup += fmt::format("[[maybe_unused]] const pc::u64 {} = 0;\n", cell_);
    if (stoppable_) setup += fmt::format("[[maybe_unused]] pc::u32 {} = 0;\n", trips_);
    result_.parameters.push_back({Meaning::Fault, ir::Primitive::U64});
    declarations_.push_back("pc::Fault* " + fault_);

    result_.entry = spelling().claim(kernel().name + std::string(suffix));
    result_.text = fmt::format("extern \"C\" __global__ void {}(\n    {}) {{\n{}}}\n", result_.entry,
                               joined(declarations_, ",\n    "), indented(setup + body));
    return std::move(result_);
  }

 private:
  void add_parameter(CudaParameter parameter, const std::string& name) {
    result_.parameters.push_back(parameter);
    declarations_.push_back(spelling().type(parameter.type) + " " + name);
  }

  // Returns the views that the body uses.
  std::string array_parameters() {
    std::string views;
    for (std::size_t at = 0; at < kernel().arrays.size(); ++at) {
      const auto id = static_cast<ir::ArrayId>(at);
      if (!kernel()[id].comes_with_call()) continue;
      const std::string& name = spelling().name(id);
      const std::string data = spelling().claim(name + "_data");
      result_.parameters.push_back({Meaning::Elements, ir::Primitive::U64, at});
      std::string declaration = fmt::format("{}* __restrict__ {}", spelling().element_type(id), data);
      std::vector<std::string> extents;
      for (int axis = 0; axis < kernel()[id].rank; ++axis) {
        extents.push_back(spelling().claim(fmt::format("{}_extent{}", name, axis)));
        result_.parameters.push_back({Meaning::Extent, ir::index_type(kernel()), at, axis});
        declaration += fmt::format(", {} {}", spelling().type(ir::index_type(kernel())), extents.back());
      }
      declarations_.push_back(declaration);
      views += fmt::format("[[maybe_unused]] const {} {}{{{}, {{{}}}}};\n",
                           spelling().type(ir::whole_array(kernel(), id)->type), name, data,
                           joined(extents, ", "));
    }
    return views;
  }

  std::string parallel(const ir::Parallel& nest) override {
    result_.axes = static_cast<int>(nest.axes.size());
    std::string text;
    std::vector<std::string> outside;
    std::string cell;
    for (int axis = 0; axis < result_.axes; ++axis) {
      const auto& [counter, extent] = nest.axes[axis];
      const std::string& name = spelling().name(counter);
      const std::string first = spelling().claim(name + "_first");
      const auto type = std::get<ir::Primitive>(kernel()[counter].type);
      add_parameter({Meaning::FirstOfAxis, type, 0, axis}, first);
      text +=
          fmt::format("const {0} {1} = {2} + {0}(blockIdx.{3}) * {0}(blockDim.{3}) + {0}(threadIdx.{3});\n",
                      spelling().type(type), name, first, "xyz"[result_.axes - 1 - axis]);
      const std::string limit = spelling().expr(*extent);
      outside.push_back(fmt::format("{} >= {}", name, limit));
      cell = axis == 0
                 ? fmt::format("pc::u64({})", name)
                 : fmt::format(axis == 1 ? fmt::runtime("{} * {} + {}") : fmt::runtime("({}) * {} + {}"),
                               cell, limit, name);
    }
    text += fmt::format("if ({}) return;\n[[maybe_unused]] const pc::u64 {} = {};\n\n",
                        joined(outside, " || "), cell_, cell);
    return text + function_body(nest.body);
  }

  std::string failure(const ir::Check& check) override {
    std::string text = fmt::format("return pc::fail({}, {}, {}", fault_, cell_, result_.sites.size());
    result_.sites.push_back({check.fault});
    for (const ir::ExprPtr& value : check.values) {
      text += ", " + spelling().expr(*value);
      result_.sites.back().value_types.push_back(value->primitive());
    }
    return text + ");\n";
  }

  std::string update(const ir::Update& update) override {
    const Storage storage = update.array->array_type().storage;
    const std::string element = spelling().element(*update.array, *update.index);
    const auto compute_from = [&](const std::string& seen) {
      const std::string old =
          fmt::format("[[maybe_unused]] const {} {} = {};\n", spelling().type(kernel()[update.old].type),
                      spelling().name(update.old), spelling().loaded(seen, storage));
      return old + plain_block(update.body);
    };
    const std::string addition = update.addend ? fmt::format("pc::fetch_add({}, {})", element,
                                                             spelling().stored(*update.addend, storage))
                                               : "";
    // The hardware's float addition rounds twice. An element that proves to be shared may round differently
    // anyway.
    const bool adds_exactly = update.addend && (storage != Storage::F32 || kernel().allows_contraction);
    if (adds_exactly)
      return update.body.empty() ? addition + ";\n" : "{\n" + indented(compute_from(addition)) + "}\n";

    const std::string shared = spelling().claim("shared");
    std::string attempt = compute_from(shared + ".seen");
    attempt += fmt::format("if ({}.replace({})) break;\n", shared, spelling().stored(*update.value, storage));
    if (update.addend) attempt += addition + ";\nbreak;\n";
    return fmt::format("for (pc::Shared {}({});;) {{\n{}}}\n", shared, element, indented(attempt));
  }

  std::string start_of_trip() override {
    return stoppable_ ? fmt::format("if (pc::should_stop({}, {}, {})) return;\n", fault_, cell_, trips_) : "";
  }

  bool stoppable_;
  CudaKernel result_;
  std::vector<std::string> declarations_;
  std::string fault_;
  std::string cell_;
  std::string trips_;
};

std::string describe_preconditions(const ir::Plan& plan) {
  const auto name_of = [&](ir::Symbol symbol) {
    if (symbol.array)
      return fmt::format("{}_extent{}", plan.kernel[*symbol.array].name.substr(1), symbol.position);
    return plan.kernel[plan.kernel.inputs[symbol.position].variable].name;
  };
  std::string text = "// For calls where none of these is negative, which keeps indices in range:\n";
  for (const ir::Bound margin : plan.preconditions.margins) {
    text += fmt::format("//   {}\n", as_comment(plan.preconditions.table.to_string(margin, name_of)));
  }
  return text;
}

}  // namespace

CudaKernel emit_cuda(const ir::Kernel& kernel, bool stoppable) {
  CudaKernel emitted = CudaPrinter(kernel, stoppable).print("_kernel");
  emitted.text = fmt::format("{}\n{}", prelude_text, emitted.text);
  return emitted;
}

std::string list_cuda(const ir::Plan& plan) {
  const auto variant = [&](bool holds, std::string_view suffix) {
    const ir::Kernel kernel =
        ir::make_variant(plan, std::vector<bool>(plan.preconditions.margins.size(), holds));
    return CudaPrinter(kernel, false).print(suffix).text;
  };
  std::string text = fmt::format("// The Perl kernel {}, compiled by PerCUDA. It follows the prelude.\n{}\n",
                                 as_comment(plan.kernel.name), prelude_text);
  text += "// Launch one thread for each cell, with the last subscript along x and each `_first` zero.\n";
  if (ir::index_type(plan.kernel) == ir::Primitive::I32)
    text += "// Sizes and `int` parameters are below 2**30.\n";
  if (plan.preconditions.margins.empty()) return text + variant(true, "_kernel");
  return text + describe_preconditions(plan) + variant(true, "_kernel") + "\n// For any other call.\n" +
         variant(false, "_checked_kernel");
}

}  // namespace percuda::emit
