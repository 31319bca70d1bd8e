#include "src/standalone/interface.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/standalone/refusals.hpp"
#include "src/standalone/spelling.hpp"
#include "src/support/text.hpp"

namespace percuda::standalone {
namespace {

Storage storage_of_scalar(const Parameter& parameter, ScalarArgument sort) {
  if (sort == ScalarArgument::Undef || sort == ScalarArgument::Text ||
      parameter.declared_type == Storage::F16)
    refuse(parameter.span, "an argument that is undef, a string or a half float",
           "make it a number of a type that C has");
  if (parameter.declared_type) return *parameter.declared_type;
  if (sort == ScalarArgument::Fraction) return Storage::F64;
  if (sort == ScalarArgument::Small) return Storage::I32;
  return sort == ScalarArgument::Signed ? Storage::I64 : Storage::U64;
}

const ArrayArgument& typed_array(const Subject& subject, std::size_t position) {
  const Parameter& parameter = subject.program.parameters()[position];
  const ArgumentType& type = subject.signature.arguments[position];
  const auto* list = std::get_if<ListArgument>(&type);
  if (list && subject.signature.shapes[list->shape].stored_as) {
    refuse(parameter.span,
           "an array that the kernel uses as a Perl list, as by putting it or its rows in another",
           "copy its elements instead");
  }
  if (list || !std::get<ArrayArgument>(type).is_typed) {
    refuse(parameter.span, "an array that has no type",
           fmt::format("write {}:TYPE, such as {}:d", parameter.name, parameter.name));
  }
  return std::get<ArrayArgument>(type);
}

// Only typing can tell what a plain kernel writes.
bool is_written(const Subject& subject, std::size_t position) {
  if (!subject.program.core().is_plain()) return subject.program.parameters()[position].written;
  return std::ranges::any_of(subject.kernel.arrays, [&](const ir::Array& array) {
    return array.role == ir::Array::Role::Argument && array.argument == position && array.written;
  });
}

}  // namespace

Interface::Interface(const Subject& subject) : subject_(subject) {
  const std::string launcher = emit::Identifiers().claim(subject.kernel.name + "_launch");
  prefix_ = launcher.substr(0, launcher.rfind("launch"));
  names.claim(symbol("workspace"));
  names.claim(symbol("array"));

  for (std::size_t position = 0; position < subject.signature.given; ++position) {
    const Parameter& parameter = subject.program.parameters()[position];
    Argument& argument = arguments.emplace_back(Argument{"$" + parameter.name, names.claim(parameter.name)});
    if (const auto* scalar = std::get_if<ScalarArgument>(&subject.signature.arguments[position])) {
      add_parameter(c_type_of(storage_of_scalar(parameter, *scalar)), argument.name);
      continue;
    }
    const ArrayArgument& array = typed_array(subject, position);
    argument.elements = array.storage;
    add_parameter(
        fmt::format("{}{}*", is_written(subject, position) ? "" : "const ", c_type_of(array.storage)),
        argument.name);
    for (int axis = 0; axis < array.rank; ++axis) {
      add_parameter("int64_t", argument.extents.emplace_back(
                                   names.claim(fmt::format("{}_extent{}", argument.name, axis))));
    }
  }
  if (subject.program.core().seed) add_parameter("uint64_t", seed = names.claim("seed"));
  stream = names.claim("stream");
  workspace = names.claim("workspace");
  call = names.claim("call");
}

void Interface::add_results(const std::vector<Result>& results) {
  for (std::size_t position = 0; position < results.size(); ++position) {
    const Result& result = results[position];
    std::string passed = names.claim(results.size() == 1 ? "result" : fmt::format("result{}", position));
    const std::string type = c_type_of(result.storage);
    has_list_result_ |= result.kind == Result::Kind::List;
    declared_results_ += fmt::format("{}* {}, ",
                                     result.kind == Result::Kind::List       ? symbol("array")
                                     : result.kind == Result::Kind::Argument ? "const " + type + "*"
                                                                             : type,
                                     passed);
    if (result.may_be_undef && result.kind == Result::Kind::Number) {
      const std::string flag = names.claim(passed + "_is_defined");
      declared_results_ += fmt::format("int* {}, ", flag);
      passed += ", " + flag;
    }
    storing_ += fmt::format("{}.put_{}({}, {});\n", call,
                            result.kind == Result::Kind::List ? "array" : "result", position, passed);
  }
}

std::string Interface::check_of_scalar(std::size_t position) const {
  const Argument& argument = arguments[position];
  if (subject_.signature.arguments[position] != ArgumentType{ScalarArgument::Small}) return "";
  return fmt::format(
      "{}.require(std::fabs({}) < 0x1p30, {});\n", call, argument.name,
      emit::as_string_literal(argument.perl_name +
                              " must be below 2**30, as the kernel was not compiled for type 'q'"));
}

std::string Interface::lent(std::size_t position) const {
  const Argument& argument = arguments[position];
  return fmt::format("{}, {}, {{{}}}", emit::as_string_literal(argument.perl_name), argument.name,
                     joined(argument.extents, ", "));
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

std::string Interface::array_type() const {
  if (!has_list_result_) return "";
  return fmt::format(
      "\n// An array that the sub has made, with NaN for undef. It is dense and on the host; `free` its "
      "elements.\n"
      "typedef struct {0} {{\n  double* elements;\n  int rank;\n  int64_t extents[8];\n}} {0};\n",
      symbol("array"));
}

Interface::Function Interface::launch() const {
  return {fmt::format(
              "// Runs the Perl kernel `{}` on the current GPU, and waits for it. The stream may be null.\n"
              "// An array is dense, with its last subscript varying fastest. If it is on the host, it is "
              "copied.\n"
              "// Returns null, or a message that lasts until this thread's next call of one of these "
              "functions.\n{}",
              emit::as_comment(subject_.kernel.name),
              storing_.empty() ? ""
                               : "// What the sub returns is stored on the host, through each `result` "
                                 "pointer that is not null.\n"),
          fmt::format("const char* {}({}{}struct CUstream_st* {})", symbol("launch"), declared_parameters(),
                      declared_results_, stream)};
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

}  // namespace percuda::standalone
