#pragma once

#include <span>

#include "runtime/cuda/handles.hpp"
#include "runtime/include/percuda.h"

namespace percuda::api {

// Work on the caller's stream may still be writing these arrays. A launch on that stream comes after it
// anyway, but a gather or an upload does not. So this waits, unless each array is dense and on that GPU.
void wait_before_moving(std::span<const percuda_value> values, cuda::Stream stream, int device);

}  // namespace percuda::api
