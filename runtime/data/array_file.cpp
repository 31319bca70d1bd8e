#include "runtime/data/array_file.hpp"

#include <fmt/core.h>

#include "runtime/data/value.hpp"

namespace percuda::data {
namespace {

[[noreturn]] void refuse_extension(std::string_view name, const std::string& extensions) {
  fail(Code::Data, fmt::format("the format of the file {} is not known", name),
       "its name must end in one of " + extensions);
}

}  // namespace

runtime::ArrayPtr load_array(std::string_view name, std::optional<Storage> type, const Warn& warn) {
  const std::optional<FileReference> file = file_named_by(name);
  if (!file) refuse_extension(name, known_extensions());
  if (!type && file->format->is_text) type = Storage::F64;
  runtime::ArrayPtr array = values_of(read_data_file(*file, {.type = type, .warn = warn}));
  if (!array) fail(Code::Data, fmt::format("{} holds no array", name));
  return array;
}

void save_array(const runtime::ArrayPtr& array, const std::string& path, const Warn& warn) {
  const Format* const format = format_of(path);
  if (!format || !format->write) refuse_extension(path, writable_extensions());
  OutputFile file(path);
  concerning(path, [&] {
    format->check_shape(array->shape());
    format->write(ArrayView(array), file.writer(),
                  [&](const std::string& message) { warn(fmt::format("{}: {}", path, message)); });
    file.finish();
  });
  file.commit();
}

}  // namespace percuda::data
