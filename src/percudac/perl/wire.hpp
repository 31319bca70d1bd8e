#pragma once

// Values on their way to a perl and back, in the form that Wire.pm describes.

#include <span>
#include <string_view>

#include "runtime/data/array_view.hpp"
#include "runtime/data/files.hpp"
#include "src/percudac/data.hpp"

namespace percuda::cli {

// An array of any kind goes as nested lists.
void send_list(const runtime::List& list, Writer& out);
// Removes a list from the front of the bytes.
runtime::ListPtr receive_list(std::string_view& bytes);

}  // namespace percuda::cli
