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

// LLVM would make a branch of it in an inner loop, where the data decides and no processor can predict it.
template <bool WantsLeast>
PC_FUNCTION i64 without_branch(i64 one, i64 other) {
#ifdef __x86_64__
  if constexpr (WantsLeast) {
    asm("cmp %1, %0; cmovg %1, %0" : "+r"(one) : "r"(other) : "cc");
  } else {
    asm("cmp %1, %0; cmovl %1, %0" : "+r"(one) : "r"(other) : "cc");
  }
  return one;
#else
  return (other < one) == WantsLeast ? other : one;
#endif
}

// The least or the greatest of several integers, as List::Util picks it. A result that is not large is right.
template <bool WantsLeast, class... Others>
PC_FUNCTION i64 extreme_of(i64 first, Others... others) {
  i64 best = first;
  ((best = without_branch<WantsLeast>(best, others)), ...);
  if (__builtin_expect(best == static_cast<i32>(best), true)) return best;
  asm volatile("");
  ((first = extreme<WantsLeast>(first, others)), ...);
  return first;
}

// A boxed item, with an integer made a double. The usual one takes one test, which also shows that it is
// defined.
PC_FUNCTION Boxed fraction_item_at(List* list, i64 index) {
  const Boxed& item = list->at<Boxed>(index);
  double value = bit_cast<double>(item.bits);
  if (__builtin_expect(item.tag != Tag::Fraction, false)) {
    if (item.tag >= Tag::Undef) return box_undef();
#ifdef __x86_64__
    asm("" : "+x"(value));  // Or LLVM would load each item as an integer, for the sake of this path.
#endif
    value = unbox_fraction({bit_cast<u64>(value), item.tag});
  }
  return box_fraction(value);
}

// The element, which may be one of that array's, and is about to be overwritten.
template <class Element>
PC_FUNCTION Element& saved(Task* task, u32 array, Element& element) {
  if (__builtin_expect(task->saved_pages[array].lacks(&element), false))
    task->save_page(*task, array, &element);
  return element;
}

PC_FUNCTION bool has_failed(const Task* task) { return __builtin_expect(task->fault.cell == 0, false); }

PC_FUNCTION bool has_stack_room(const Task* task) {
  return __builtin_expect(reinterpret_cast<u64>(__builtin_frame_address(0)) > task->stack_limit, true);
}

}  // namespace pc
