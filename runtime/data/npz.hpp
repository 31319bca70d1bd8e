#pragma once

#include <string_view>

#include "runtime/data/formats.hpp"

namespace percuda::data {

// A zip file of .npy files. Reads the member that is asked for, or else the only one.
Argument read_npz(std::string_view contents, const Expected& expected);

}  // namespace percuda::data
