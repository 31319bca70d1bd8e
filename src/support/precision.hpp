#pragma once

namespace percuda {

enum class Precision { Double, Single };

}  // namespace percuda
