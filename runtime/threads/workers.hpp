#pragma once

namespace percuda::threads {

// Has `task` called `times` times on worker threads, and does not wait. There are up to count() - 1 workers,
// or as many as the system will give. If it gives none, no call is made and this returns false.
bool start_on_workers(void (*task)(), int times);

}  // namespace percuda::threads
