#pragma once

// Between a percuda_value and what the runtime holds.

#include <string>

#include "runtime/api/handles.hpp"

namespace percuda::api {

std::string to_string(percuda_text text, std::string_view name);

// The value as a list or a hash holds it.
runtime::Argument to_item(const percuda_value& value);
// With a new handle, if it needs one. Text points into `item`.
percuda_value from_item(const runtime::Argument& item);

}  // namespace percuda::api
