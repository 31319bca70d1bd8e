#pragma once

// One typed array to or from a file, in the format that the file's extension names.

#include <optional>
#include <string>
#include <string_view>

#include "runtime/data/formats.hpp"

namespace percuda::data {

// `name` is FILE or FILE:PART. Without a type, the array has the file's own; that of a text is F64.
runtime::ArrayPtr load_array(std::string_view name, std::optional<Storage> type, const Warn& warn);
// An older file stays as it was unless the new one is written whole.
void save_array(const runtime::ArrayPtr& array, const std::string& path, const Warn& warn);

}  // namespace percuda::data
