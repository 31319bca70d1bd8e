#pragma once

namespace percuda {

// Where a kernel prints: the selected handle, STDOUT or STDERR.
enum class Channel { Selected, Output, Error };

}  // namespace percuda
