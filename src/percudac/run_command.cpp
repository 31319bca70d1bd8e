#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <list>

#include "src/percudac/arguments.hpp"
#include "src/percudac/commands.hpp"
#include "src/percudac/data/json.hpp"
#include "src/percudac/data/value.hpp"
#include "src/percudac/kernel_file.hpp"
#include "src/percudac/report.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

// One `--save NAME=FILE`.
struct Save {
  std::size_t parameter;
  std::string path;
  const Format* format;
  std::string subject;  // Of its errors.
};

std::size_t saved_parameter(const runtime::Runner& kernel, std::string_view name) {
  if (name != "return") return parameter_named(kernel, name);
  if (kernel.returned_parameters().empty()) {
    wrong_usage(fmt::format("kernel '{}' returns nothing", kernel.name()));
  }
  return kernel.returned_parameters().front();
}

std::filesystem::path canonical_path(const std::string& path) {
  std::error_code unreachable;  // Opening the file reports it.
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, unreachable), unreachable);
}

std::vector<Save> parse_saves(const runtime::Runner& kernel, const std::vector<std::string>& words) {
  std::vector<Save> saves;
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) {
      wrong_usage(fmt::format("--save takes NAME=FILE, not {}", excerpt(word)),
                  "name the array too, as in --save out=result.npy");
    }
    const std::string name = word.substr(0, equals);
    const std::string path = word.substr(equals + 1);
    const Format* const format = format_of(path);
    if (!format) {
      wrong_usage(fmt::format("--save does not know the format of {}", excerpt(path)),
                  "end the file's name in one of " + known_extensions());
    }
    for (const Save& earlier : saves) {
      if (canonical_path(earlier.path) == canonical_path(path)) {
        wrong_usage(fmt::format("--save names the file {} twice", path));
      }
    }
    saves.push_back(
        {saved_parameter(kernel, name), path, format, fmt::format("cannot save '{}' to {}", name, path)});
  }
  return saves;
}

const Argument& array_to_save(const Save& save, const std::vector<Argument>& arguments) {
  if (save.parameter >= arguments.size() || !values_of(arguments[save.parameter])) {
    wrong_usage(save.subject + ": it is not an array");
  }
  return arguments[save.parameter];
}

// So that a long run is not lost to a wrong shape. That of `[]` is only known afterwards.
void check_shapes(const std::vector<Save>& saves, const std::vector<Argument>& arguments) {
  for (const Save& save : saves) {
    const Shape shape = values_of(array_to_save(save, arguments))->shape();
    if (shape != Shape{0}) concerning(save.subject, [&] { save.format->check_shape(shape); });
  }
}

// No file is replaced until all of them are written.
void write_saves(const std::vector<Save>& saves, const std::vector<Argument>& arguments) {
  std::list<OutputFile> files;
  for (const Save& save : saves) {
    const ArrayView array(array_to_save(save, arguments));
    OutputFile& file = files.emplace_back(save.path);
    concerning(save.subject, [&] {
      save.format->check_shape(array.shape());
      save.format->write(array, file.writer());
      file.close();
    });
  }
  for (OutputFile& file : files) file.commit();
}

void print_results(const runtime::Runner& kernel, const std::vector<Argument>& arguments,
                   const std::vector<Save>& saves, Writer& out) {
  std::string_view separator;
  out.write("{");
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const runtime::Parameter& parameter = kernel.parameters()[index];
    const bool saved = std::ranges::count(saves, index, &Save::parameter) > 0;
    if (!parameter.written || saved || !values_of(arguments[index])) continue;
    out.write(fmt::format("{}{}:", separator, json_string(parameter.name)));
    write_json(ArrayView(arguments[index]), out);
    separator = ",";
  }
  out.write("}\n");
}

}  // namespace

void run_command(const Invocation& invocation, Console console) {
  KernelFile kernel(invocation);
  const std::vector<Binding> bindings = bind_arguments(kernel.runner(), invocation.arguments);
  const std::vector<Save> saves = parse_saves(kernel.runner(), invocation.saves);
  for (const Save& save : saves) OutputFile::check(save.path);
  std::vector<Argument> arguments = load_arguments(kernel.runner(), bindings);
  check_shapes(saves, arguments);

  const runtime::CallReport report = kernel.call(arguments, invocation.engine, invocation.verbose);
  write_saves(saves, arguments);
  print_results(kernel.runner(), arguments, saves, console.out);
  if (invocation.verbose) {
    console.err.write(fmt::format("{} ran on {} in {} (compile {}, copy {})\n", kernel.runner().name(),
                                  name_of(report.engine), duration_text(report.run_seconds),
                                  duration_text(report.compile_seconds), duration_text(report.copy_seconds)));
  }
}

}  // namespace percuda::cli
