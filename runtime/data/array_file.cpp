#include "runtime/data/array_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "runtime/data/value.hpp"

namespace percuda::data {
namespace {

[[noreturn]] void refuse_extension(std::string_view name, const std::string& extensions) {
  fail(Code::Data, fmt::format("the format of the file {} is not known", name),
       "its name must end in one of " + extensions);
}

}  // namespace

namespace {

bool may_have_rounded(runtime::Array& doubles) {
  const std::span values(reinterpret_cast<const double*>(doubles.on_host(runtime::Access::Read).data()),
                         doubles.size());
  return std::ranges::any_of(
      values, [](double value) { return std::fabs(value) >= 0x1p53 && std::fabs(value) <= 0x1p64; });
}

bool has_only_doubles(const FileReference& file) {
  const runtime::ArrayPtr exact = values_of(read_data_file(file, {.warn = [](const std::string&) {}}));
  return exact && exact->storage() == Storage::F64;
}

}  // namespace

runtime::ArrayPtr load_array(std::string_view name, std::optional<Storage> type, const Warn& warn) {
  const std::optional<FileReference> file = file_named_by(name);
  if (!file) refuse_extension(name, known_extensions());
  const bool takes_doubles = !type && file->format->is_text;
  if (takes_doubles) type = Storage::F64;
  runtime::ArrayPtr array = values_of(read_data_file(*file, {.type = type, .warn = warn}));
  if (!array) fail(Code::Data, fmt::format("{} holds no array", name));
  if (takes_doubles && may_have_rounded(*array) && !has_only_doubles(*file)) {
    fail(Code::Data, fmt::format("{} has an integer past 2**53, which a double may not hold", name),
         "give the type q to keep it, or d to round it");
  }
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
