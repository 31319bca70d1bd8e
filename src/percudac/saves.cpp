#include "src/percudac/saves.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <list>

#include "runtime/data/value.hpp"
#include "runtime/values/lists.hpp"
#include "runtime/values/rectangles.hpp"
#include "src/percudac/arguments.hpp"
#include "src/percudac/data.hpp"
#include "src/percudac/invocation.hpp"
#include "src/percudac/status_line.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

std::optional<std::size_t> saved_parameter(const Callee& kernel, std::string_view name) {
  if (name != returned_name) return parameter_named(kernel, name);
  if (kernel.is_plain) return std::nullopt;
  if (kernel.returned.empty()) {
    wrong_usage(fmt::format("kernel '{}' returns nothing", kernel.name));
  }
  return kernel.returned.front();
}

std::filesystem::path canonical_path(const std::string& path) {
  std::error_code unreachable;  // Opening the file reports it.
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, unreachable), unreachable);
}

// One reference stands for what it refers to, and anything else for the list of it.
Argument returned_value(const std::vector<Argument>& returned) {
  return returned.size() == 1 && is_reference(returned.front()) ? returned.front()
                                                                : runtime::list_of(returned);
}

void write_value(Argument value, const Format& format, Writer& out, const Warn& warn) {
  if (format.write_data) return format.write_data(value, out);
  if (const auto* list = std::get_if<runtime::ListPtr>(&value)) {
    if (runtime::UntypedArrayPtr rectangle = runtime::to_rectangle(**list)) value = std::move(rectangle);
  }
  if (!values_of(value)) fail(Code::Data, "it is not a rectangular array of numbers", "save it as .json");
  const ArrayView array(value);
  format.check_shape(array.shape());
  format.write(array, out, warn);
}

}  // namespace

std::vector<Save> parse_saves(const Callee& kernel, const std::vector<std::string>& words) {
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
    if (!format || !format->write) {
      wrong_usage(fmt::format("--save does not know the format of {}", excerpt(path)),
                  "end the file's name in one of " + writable_extensions());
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

void check_saves(std::span<const Save> saves, std::span<const Argument> arguments) {
  for (const Save& save : saves) {
    if (!save.parameter) continue;
    if (*save.parameter >= arguments.size() || !is_reference(arguments[*save.parameter])) {
      wrong_usage(save.subject + ": it is not an array");
    }
    // A list, or `[]`, has its shape only afterwards.
    const runtime::ArrayPtr array = values_of(arguments[*save.parameter]);
    if (array && array->shape() != Shape{0})
      concerning(save.subject, [&] { save.format->check_shape(array->shape()); });
  }
}

void write_saves(std::span<const Save> saves, const Results& results, Writer& err) {
  std::list<OutputFile> files;
  for (const Save& save : saves) {
    StatusLine status("writing " + save.path);
    OutputFile& file = files.emplace_back(save.path);
    concerning(save.subject, [&] {
      write_value(
          save.parameter ? results.arguments[*save.parameter] : returned_value(results.report.returned),
          *save.format, file.writer(), [&](const std::string& message) {
            status.print(fmt::format("warning: {}: {}\n", save.path, message), err);
          });
      file.finish();
    });
  }
  for (OutputFile& file : files) file.commit();
}

}  // namespace percuda::cli
