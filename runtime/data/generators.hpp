#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/array/array.hpp"

namespace percuda::data {

// `zeros:SHAPE`, `iota:SHAPE`, `random:SHAPE` or `random:SHAPE:LOW..HIGH`. Null for any other text.
runtime::ArrayPtr generate(std::string_view text, std::optional<Storage> type, std::uint64_t seed);

}  // namespace percuda::data
