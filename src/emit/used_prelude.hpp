#pragma once

#include <string>
#include <string_view>

namespace percuda::emit {

// The prelude as CUDA, less the declarations and member functions that the code cannot reach. `code` names
// them as `pc::NAME`; `more_prelude` is in their namespace, and may name them bare.
std::string used_prelude(std::string_view prelude, std::string_view code, std::string_view more_prelude = {});

}  // namespace percuda::emit
