#pragma once

#include <string>
#include <string_view>

#include "src/emit/emitted.hpp"
#include "src/passes/pipeline.hpp"
#include "src/schedule/choose.hpp"

namespace percuda::emit {

// If it is `stoppable`, its loops look now and then for the host's signal to stop.
Emitted emit_cuda(const schedule::Scheduled& scheduled, bool stoppable);
// The same for a device that has no kinds of memory. Every array is then an ordinary one.
Emitted emit_cuda_in_plain_memory(schedule::Scheduled scheduled, bool stoppable);
void put_in_plain_memory(ir::Kernel& kernel);
// All that a kernel with one thread for each cell may need on such a device.
std::string prelude_for_plain_memory();

// The function alone, named for the kernel and the suffix.
Emitted print_scheduled(const schedule::Scheduled& scheduled, bool stoppable, std::string_view suffix);

// As much of the prelude as some functions need. See `used_prelude`.
std::string cuda_prelude_used_by(std::string_view code, std::string_view more_prelude = {});

// For people: the kernel for when all its preconditions hold, the one for when none do, and the first as it
// is scheduled for a large call.
std::string list_kernels(const ir::Plan& plan);
// A whole file of those.
std::string list_cuda(const ir::Plan& plan);

}  // namespace percuda::emit
