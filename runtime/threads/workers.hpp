#pragma once

#include <functional>

namespace percuda::threads {

// The thread is detached, blocks all signals, and has default arithmetic and a stack on which it can compile.
// False if the system refuses it.
bool start_thread(std::function<void()> body);

// Has `task` called `times` times on worker threads, and does not wait. There are up to count_of_process() -
// 1 workers, or as many as the system will give. If it gives none, no call is made and this returns false.
bool start_on_workers(void (*task)(), int times);

}  // namespace percuda::threads
