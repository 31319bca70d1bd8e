// Where the serial code of a plain kernel asks for its offloads. See parallel/host_calls.hpp.

#pragma once

#include "src/standalone/loops.hpp"

namespace percuda::standalone {

// Makes each request one Offload, which gives a Bool. Its operands are the number, the size and then those of
// the offload, as `add_loop_launcher` has them. Requests for any other offloads than these go.
void simplify_requests(ir::Kernel& host, const Loops& loops);

// Whether, after that, the code needs an element or has to wait even if each loop goes to the GPU.
bool needs_host(const ir::Block& block, const Loops& loops);

}  // namespace percuda::standalone
