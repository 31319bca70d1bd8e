#pragma once

#include "src/core/core.hpp"

namespace percuda::core {

// Sets `is_object` on each new array or hash that is blessed before any code can see that it is not.
void find_new_objects(Kernel& kernel);

}  // namespace percuda::core
