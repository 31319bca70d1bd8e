#pragma once

// What the emitted code of a plain kernel needs beyond its lists. Only Clang compiles it.

namespace pc {

// Declared to touch no memory, so that a loop need not load its lists' lengths again after it.
[[gnu::const, gnu::noinline, gnu::cold]] static bool is_due(Task* task, u32 /*moment*/) {
  return task->should_stop(*task, 0);
}

// Without this, C++ lets a loop that changes nothing be taken to end, and so `1 while 1` would stop at once.
void side_effect() __asm("llvm.sideeffect");

// Counts a trip or a call, or several. If the kernel is to stop, it ends as if it had failed.
PC_FUNCTION bool must_stop(Task* task, u32& trips, u32 weight = 1) {
  if (__builtin_expect((trips += weight) % 4096 >= weight, true)) return false;
  side_effect();
  if (__builtin_expect(!is_due(task, trips), true)) return false;
  task->fault.cell = 0;
  return true;
}

// These two take the place of the general ones. They start with the same test, so that an index which is in
// range and not negative costs one branch.
PC_FUNCTION bool is_below(i64 index, i64 length) {
  return __builtin_expect(static_cast<u64>(index) < static_cast<u64>(length), true);
}
PC_FUNCTION i64 from_end(i64 index, i64 length) {
  if (__builtin_constant_p(index)) return index < 0 ? index + length : index;
  if (is_below(index, length)) return index;
  asm volatile("");  // Keeps the branch one.
  return index < 0 ? index + length : index;
}
PC_FUNCTION bool in_bounds(i64 index, i64 length) {
  if (__builtin_constant_p(index)) return index < 0 ? index >= -length : index < length;
  if (is_below(index, length)) return true;
  asm volatile("");
  return index < 0 && index >= -length;
}

PC_FUNCTION bool has_failed(const Task* task) { return __builtin_expect(task->fault.cell == 0, false); }

PC_FUNCTION bool has_stack_room(const Task* task) {
  return __builtin_expect(reinterpret_cast<u64>(__builtin_frame_address(0)) > task->stack_limit, true);
}

}  // namespace pc
