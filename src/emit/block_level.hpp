#pragma once

// The printers of block-level kernels. What they give lacks the prelude.

#include <string_view>
#include <vector>

#include "src/emit/emitted.hpp"

namespace percuda::emit {

// To be launched in blocks of the kernel's shape, with the last axis along x.
Emitted print_blocks_for_gpu(const ir::Kernel& kernel, bool stoppable, std::string_view suffix);

// The function runs a box of the grid, which is measured in blocks.
Emitted print_blocks_for_cpu(const ir::Kernel& kernel, std::vector<bool> is_shared);

}  // namespace percuda::emit
