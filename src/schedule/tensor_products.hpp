#pragma once

#include <vector>

#include "src/schedule/tiles.hpp"

namespace percuda::schedule {

// The plan's `products`, given its streams and its trip. None unless the kernel is `fast`.
std::vector<Product> find_products(const ir::Kernel& kernel, const TilePlan& plan);

}  // namespace percuda::schedule
