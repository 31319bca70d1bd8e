#pragma once

namespace percuda::threads {

// Has `task` called `times` times on worker threads, of which there are count() - 1, and does not wait.
// Returns how many calls will be made, which is fewer if the system is out of threads.
int start_on_workers(void (*task)(), int times);

}  // namespace percuda::threads
