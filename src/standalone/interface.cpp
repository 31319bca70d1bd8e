#include "src/standalone/interface.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/ir/memory_kinds.hpp"
#include "src/ir/walk.hpp"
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

Interface::Interface(const Subject& subject) : kernel_(subject.plan.kernel), size_(subject.program.size()) {
  check_kernel(subject.program, kernel_);
  const std::string launcher = emit::Identifiers().claim(kernel_.name + "_launch");
  prefix_ = launcher.substr(0, launcher.rfind("launch"));
  names.claim(symbol("workspace"));

  for (std::size_t position = 0; position < subject.signature.given; ++position) {
    const Parameter& parameter = subject.program.parameters()[position];
    const ArgumentType& type = subject.signature.arguments[position];
    Argument& argument = arguments.emplace_back(Argument{"$" + parameter.name, names.claim(parameter.name)});
    const auto* array = std::get_if<ArrayArgument>(&type);
    if (!array) {
      add_parameter(c_type_of(storage_of_scalar(parameter, std::get<ScalarArgument>(type))), argument.name);
      continue;
    }
    refuse_unless(array->is_typed, parameter.span, "an array that has no type",
                  fmt::format("write {}:TYPE, such as {}:d", parameter.name, parameter.name));
    argument.elements = array->storage;
    add_parameter(fmt::format("{}{}*", parameter.written ? "" : "const ", c_type_of(array->storage)),
                  argument.name);
    for (int axis = 0; axis < array->rank; ++axis) {
      add_parameter("int64_t", argument.extents.emplace_back(
                                   names.claim(fmt::format("{}_extent{}", argument.name, axis))));
    }
  }
  if (subject.program.core().seed) add_parameter("uint64_t", seed_ = names.claim("seed"));
  stream = names.claim("stream");
  workspace = names.claim("workspace");
  grid = names.claim("grid");
  for (Argument& argument : arguments) {
    if (argument.elements) argument.on_device = names.claim(argument.name + "_data");
  }
}

void Interface::add_parameter(const std::string& type, const std::string& name) {
  declared_.push_back(type + " " + name + ", ");
  passed_.push_back(name + ", ");
}

std::string Interface::declared_parameters() const { return joined(declared_, ""); }
std::string Interface::passed_parameters() const { return joined(passed_, ""); }

std::string Interface::workspace_type(std::size_t bytes_of_board) const {
  constexpr std::size_t bytes_of_reports = 1024;
  return fmt::format(
      "// Memory on the GPU, in which launches leave their errors and their partial totals. Fill it with "
      "zeros once.\n"
      "// Launches that share one must not run at the same time.\n"
      "typedef struct {0} {{\n  unsigned char bytes[{1}] __attribute__((aligned(16)));\n}} {0};\n",
      symbol("workspace"), bytes_of_reports + bytes_of_board);
}

Interface::Function Interface::launch() const {
  return {fmt::format(
              "// Runs the Perl kernel `{}` on the current GPU, and waits for it. The stream may be null.\n"
              "// An array is dense, with its last subscript varying fastest. If it is on the host, it is "
              "copied.\n"
              "// Returns null, or a message that lasts until this thread's next call of one of these "
              "functions.\n",
              emit::as_comment(kernel_.name)),
          fmt::format("const char* {}({}struct CUstream_st* {})", symbol("launch"), declared_parameters(),
                      stream)};
}

Interface::Function Interface::enqueue() const {
  return {
      "// The same for arrays on the GPU, without waiting. It reports only what is wrong before the kernel "
      "runs.\n",
      fmt::format("const char* {}({}{}* {}, struct CUstream_st* {})", symbol("enqueue"),
                  declared_parameters(), symbol("workspace"), workspace, stream)};
}

Interface::Function Interface::finish() const {
  return {
      "// Waits for the stream. Returns null, or the first error that a kernel has left in the workspace.\n",
      fmt::format("const char* {}({}* {}, struct CUstream_st* {})", symbol("finish"), symbol("workspace"),
                  workspace, stream)};
}

std::string Interface::grid_extent(std::size_t axis) const {
  const auto* first = std::get_if<std::size_t>(&size_.front());
  if (first && arguments[*first].elements) return arguments[*first].extents[axis];
  return fmt::format("{}[{}]", grid, axis);
}

std::string Interface::input(std::size_t index) const {
  const ir::Input& given = kernel_.inputs[index];
  if (given.from == ir::Input::From::Seed) return seed_;
  if (given.from == ir::Input::From::GridExtent) return grid_extent(given.position);
  // A last `N` that the call leaves out is the grid's first extent.
  return given.position < arguments.size() ? arguments[given.position].name : grid_extent(0);
}

std::string Interface::size(ir::ArrayId array) const { return joined(argument_of(array).extents, " * "); }

}  // namespace percuda::standalone
