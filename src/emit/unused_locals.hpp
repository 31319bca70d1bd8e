#pragma once

#include <string>
#include <string_view>

namespace percuda::emit {

// A printer marks as `[[maybe_unused]]` what it declares before it knows the need. This drops such a line if
// nothing after it uses its name, and otherwise drops the mark. An unused constant goes too.
std::string without_unused_locals(std::string_view code);

}  // namespace percuda::emit
