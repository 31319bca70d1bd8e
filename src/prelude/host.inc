#pragma once

// What the emitted code of a plain kernel needs beyond its lists. Only Clang compiles it.

namespace pc {

// Declared to touch no memory, so that a loop need not load its lists' lengths again after it.
[[gnu::const, gnu::noinline, gnu::cold]] static bool is_due(Task* task, u32 /*moment*/) {
  return task->should_stop(*task, 0);
}

// Counts a trip or a call. If the kernel is to stop, it ends as if it had failed.
PC_FUNCTION bool must_stop(Task* task, u32& trips) {
  if (__builtin_expect(++trips % 4096 != 0 || !is_due(task, trips), true)) return false;
  task->fault.cell = 0;
  return true;
}

PC_FUNCTION bool has_failed(const Task* task) { return __builtin_expect(task->fault.cell == 0, false); }

PC_FUNCTION bool has_stack_room(const Task* task) {
  return __builtin_expect(reinterpret_cast<u64>(__builtin_frame_address(0)) > task->stack_limit, true);
}

}  // namespace pc
