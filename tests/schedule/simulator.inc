// What CUDA C has and C++ lacks, for the simulator to put above emitted code.

#pragma clang fp contract(off)
#define __global__
#define __device__
#define __noinline__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static
#define memcpy __builtin_memcpy

struct Triple {
  unsigned x, y, z;
};

// As in simulator.cpp.
struct Machine {
  Triple thread, block, block_size, grid_size;
  const long long* (*meet)(Machine*, bool is_of_warp, long long value);
};

static Machine* machine;
#define threadIdx machine->thread
#define blockIdx machine->block
#define gridDim machine->grid_size
#define blockDim machine->block_size

inline bool __syncthreads_or(bool value) {
  const long long* values = machine->meet(machine, false, value);
  for (unsigned thread = 0; thread < blockDim.x; ++thread) value |= values[thread] != 0;
  return value;
}
inline void __syncthreads() { machine->meet(machine, false, 0); }
inline long long __shfl_sync(unsigned, long long value, int lane) {
  return machine->meet(machine, true, value)[lane];
}
inline unsigned __ballot_sync(unsigned, bool value) {
  const long long* values = machine->meet(machine, true, value);
  unsigned lanes = 0;
  for (int lane = 0; lane < 32; ++lane) lanes |= unsigned(values[lane]) << lane;
  return lanes;
}
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline unsigned __fns(unsigned bits, unsigned, int nth) {
  while (--nth > 0) bits &= bits - 1;
  return bits == 0 ? ~0U : __builtin_ctz(bits);
}

inline void __threadfence() {}
template <class Word>
Word atomicExch(Word* word, Word value) {
  const Word old = *word;
  *word = value;
  return old;
}
template <class Word>
Word atomicCAS(Word* word, Word seen, Word value) {
  return atomicExch(word, *word == seen ? value : *word);
}
template <class Word>
Word atomicMin(Word* word, Word value) {
  return atomicExch(word, value < *word ? value : *word);
}
template <class Word>
Word atomicAdd(Word* word, Word value) {
  return atomicExch(word, *word + value);
}

// Clang evaluates arguments from left to right.
template <class... Parameters>
void call_packed(void (*kernel)(Parameters...), const char* packed) {
  unsigned long end = 0;
  const auto next = [&]<class Parameter>() {
    Parameter value;
    end = (end + sizeof value - 1) / sizeof value * sizeof value + sizeof value;
    memcpy(&value, packed + end - sizeof value, sizeof value);
    return value;
  };
  kernel(next.template operator()<Parameters>()...);
}
