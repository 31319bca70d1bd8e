#pragma once

// The words of CUDA that the prelude and the emitted code use, in terms of OpenCL C and of support.cl. A
// function with the label `opencl.NAME` is printed as a call of NAME.

#define __CUDACC__ 1
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

#define PC_WORD __device__ __forceinline__
#define PC_CALLS(name) asm("opencl." name)
#define PC_PURE __device__ __attribute__((const))

using size_t = decltype(sizeof 0);

struct alignas(16) ulonglong2 {
  unsigned long long x, y;
};

namespace pc {

struct Fault;
struct Log;
struct Signals;

namespace opencl {

using Word = unsigned long long;

PC_PURE unsigned local_id(int axis) PC_CALLS("get_local_id");
PC_PURE unsigned local_size(int axis) PC_CALLS("get_local_size");
PC_PURE unsigned group_id(int axis) PC_CALLS("get_group_id");
PC_PURE unsigned groups(int axis) PC_CALLS("get_num_groups");
PC_PURE unsigned lane() PC_CALLS("pc_lane");
PC_PURE Signals* signals() PC_CALLS("PC_SIGNALS");
PC_PURE char* board() PC_CALLS("PC_BOARD");
PC_PURE Log* log() PC_CALLS("PC_LOG");

struct Along {
  unsigned x, y, z;
};

template <unsigned (&Ask)(int)>
PC_WORD Along along() {
  return {Ask(0), Ask(1), Ask(2)};
}

template <class Value>
PC_WORD Word word_of(Value value) {
  Word word = 0;
  __builtin_memcpy(&word, &value, sizeof value);
  return word;
}

template <class Value>
PC_WORD Value from_word(Word word) {
  Value value;
  __builtin_memcpy(&value, &word, sizeof value);
  return value;
}

}  // namespace opencl

// An address means nothing to OpenCL, so these are parameters of the kernel.
PC_WORD volatile Signals* signals_of(const volatile Fault*) { return opencl::signals(); }
PC_WORD char* board_of(const Fault*) { return opencl::board(); }
PC_WORD Log* log_of(const Fault*) { return opencl::log(); }
PC_PURE unsigned dynamic_shared_bytes() PC_CALLS("PC_DYNAMIC_SHARED_BYTES");

}  // namespace pc

#define threadIdx (pc::opencl::along<pc::opencl::local_id>())
#define blockDim (pc::opencl::along<pc::opencl::local_size>())
#define blockIdx (pc::opencl::along<pc::opencl::group_id>())
#define gridDim (pc::opencl::along<pc::opencl::groups>())

PC_WORD void memcpy(void* target, const void* source, size_t bytes) {
  __builtin_memcpy(target, source, bytes);
}

template <class Left, class Right>
PC_WORD auto min(Left left, Right right) {
  return left < right ? left : right;
}

PC_WORD int __popc(unsigned bits) { return __builtin_popcount(bits); }
PC_WORD int __clz(unsigned bits) { return bits == 0 ? 32 : __builtin_clz(bits); }
PC_WORD int __ffs(unsigned bits) { return __builtin_ffs(bits); }

// ---- Arithmetic ----

template <class Real>
PC_WORD Real __dmul_rn(Real left, Real right) {
#pragma clang fp contract(off)
  return left * right;
}
PC_WORD float __fmul_rn(float left, float right) { return __dmul_rn(left, right); }

#define PC_LIBRARY_AS(name, builtin, ...)                        \
  namespace pc::opencl::of_doubles {                             \
  using Real = double;                                           \
  PC_PURE Real name(__VA_ARGS__) PC_CALLS(#builtin ".double");   \
  }                                                              \
  namespace pc::opencl::of_floats {                              \
  using Real = float;                                            \
  PC_PURE Real name##f(__VA_ARGS__) PC_CALLS(#builtin ".float"); \
  }                                                              \
  using pc::opencl::of_doubles::name;                            \
  using pc::opencl::of_floats::name##f
#define PC_UNARY(name) PC_LIBRARY_AS(name, name, Real)
#define PC_BINARY(name) PC_LIBRARY_AS(name, name, Real, Real)

// clang-format off
PC_UNARY(acos); PC_UNARY(acosh); PC_UNARY(asin); PC_UNARY(asinh); PC_UNARY(atan); PC_UNARY(atanh);
PC_UNARY(cbrt); PC_UNARY(ceil); PC_UNARY(cos); PC_UNARY(cosh); PC_UNARY(erf); PC_UNARY(erfc);
PC_UNARY(exp); PC_UNARY(expm1); PC_UNARY(fabs); PC_UNARY(floor); PC_UNARY(lgamma); PC_UNARY(log);
PC_UNARY(log10); PC_UNARY(log1p); PC_UNARY(log2); PC_UNARY(logb); PC_UNARY(rint); PC_UNARY(round);
PC_UNARY(sin); PC_UNARY(sinh); PC_UNARY(tan); PC_UNARY(tanh); PC_UNARY(tgamma); PC_UNARY(trunc);
PC_BINARY(atan2); PC_BINARY(copysign); PC_BINARY(fdim); PC_BINARY(fmax); PC_BINARY(fmin); PC_BINARY(fmod);
PC_BINARY(hypot); PC_BINARY(nextafter); PC_BINARY(pow); PC_BINARY(remainder);
// clang-format on
PC_LIBRARY_AS(fma, fma, Real, Real, Real);
PC_LIBRARY_AS(ldexp, ldexp, Real, int);
PC_LIBRARY_AS(nearbyint, rint, Real);
PC_PURE double sqrt(double) PC_CALLS("sqrt");
PC_PURE float sqrtf(float) PC_CALLS("pc_root_of_float");

// ---- Atomic functions ----

template <class Element, class Amount>
PC_WORD Element atomicAdd(Element* element, Amount amount) {
  return __atomic_fetch_add(element, amount, __ATOMIC_RELAXED);
}

template <class Element>
PC_WORD Element atomicMin(Element* element, Element rival) {
  return __atomic_fetch_min(element, rival, __ATOMIC_RELAXED);
}

template <class Element>
PC_WORD Element atomicMax(Element* element, Element rival) {
  return __atomic_fetch_max(element, rival, __ATOMIC_RELAXED);
}

template <class Element>
PC_WORD Element atomicExch(Element* element, Element value) {
  return __atomic_exchange_n(element, value, __ATOMIC_RELAXED);
}

template <class Element>
PC_WORD Element atomicCAS(Element* element, Element expected, Element wanted) {
  __atomic_compare_exchange_n(element, &expected, wanted, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

// OpenCL swaps no less than the aligned word that holds it.
PC_WORD unsigned short atomicCAS(unsigned short* element, unsigned short expected, unsigned short wanted) {
  const unsigned half = reinterpret_cast<size_t>(element) / 2 % 2;
  auto* const word = reinterpret_cast<unsigned*>(element - half);
  unsigned before = *static_cast<volatile unsigned*>(word);
  while (static_cast<unsigned short>(before >> 16 * half) == expected) {
    const unsigned found =
        atomicCAS(word, before, before ^ static_cast<unsigned>(expected ^ wanted) << 16 * half);
    if (found == before) break;
    before = found;
  }
  return before >> 16 * half;
}

// For a count to which nothing more is added once it has wrapped.
PC_WORD unsigned atomicInc(unsigned* count, unsigned last) {
  const unsigned before = atomicAdd(count, 1U);
  if (before == last) atomicExch(count, 0U);
  return before;
}

__device__ void __threadfence() PC_CALLS("pc_fence");

// ---- Meetings ----

// Clang has a function of this name for PTX.
#define __syncthreads pc_barrier_of_block
__device__ void __syncthreads() PC_CALLS("pc_meet_barrier");

#ifdef PC_OPENCL_WITHOUT_WARPS

namespace pc::opencl {
__device__ Word shuffle(Word bits, int source) PC_CALLS("pc_meet_shuffle");
__device__ unsigned match(Word bits) PC_CALLS("pc_meet_match");
__device__ unsigned ballot(int condition) PC_CALLS("pc_meet_ballot");
}  // namespace pc::opencl

__device__ int __syncthreads_count(int condition) PC_CALLS("pc_meet_count");
PC_WORD unsigned __match_any_sync(unsigned, unsigned value) { return pc::opencl::match(value); }
PC_WORD unsigned __ballot_sync(unsigned, bool condition) { return pc::opencl::ballot(condition); }

// A block-level kernel has the prelude's definitions.
namespace pc {
__host__ PC_WORD int source_of_shuffle_up(int lane, int by, int width);
__host__ PC_WORD int source_of_shuffle_down(int lane, int by, int width);
__host__ PC_WORD int source_of_shuffle_xor(int lane, int by, int width);
namespace opencl {
PC_WORD int source_in_group(int lane, int wanted, int width) {
  return lane - lane % width + (wanted & (width - 1));
}
}  // namespace opencl
}  // namespace pc

#define PC_SHUFFLE_WORD(name, mode, source_of)                                          \
  template <class Value>                                                                \
  PC_WORD Value name(unsigned, Value value, int by, int width = 32) {                   \
    using namespace pc::opencl;                                                         \
    return from_word<Value>(shuffle(word_of(value), pc::source_of(lane(), by, width))); \
  }

#else

PC_WORD int __syncthreads_count(int condition) {
  int count;
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }"
               : "=r"(count)
               : "r"(condition)
               : "memory");
  return count;
}

PC_WORD void __syncwarp() { asm volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

PC_WORD unsigned __match_any_sync(unsigned lanes, unsigned value) {
  unsigned alike;
  asm volatile("match.any.sync.b32 %0, %1, %2;" : "=r"(alike) : "r"(value), "r"(lanes));
  return alike;
}

PC_WORD unsigned __ballot_sync(unsigned lanes, bool condition) {
  unsigned votes;
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
               : "=r"(votes)
               : "r"(int{condition}), "r"(lanes));
  return votes;
}

PC_WORD unsigned __fns(unsigned bits, unsigned from, int count) {
  unsigned place;
  asm("fns.b32 %0, %1, %2, %3;" : "=r"(place) : "r"(bits), "r"(from), "r"(count));
  return place;
}

#define PC_SHUFFLE_WORD(name, mode, source_of)                                                         \
  template <class Value>                                                                               \
  PC_WORD Value name(unsigned lanes, Value value, int by, int width = 32) {                            \
    const int bounds = (32 - width) << 8 | (mode[0] == 'u' ? 0 : 31);                                  \
    const auto move = [&](unsigned half) {                                                             \
      asm volatile("shfl.sync." mode ".b32 %0, %0, %1, %2, %3;"                                        \
                   : "+r"(half)                                                                        \
                   : "r"(by), "r"(bounds), "r"(lanes));                                                \
      return pc::opencl::Word{half};                                                                   \
    };                                                                                                 \
    const pc::opencl::Word word = pc::opencl::word_of(value);                                          \
    return pc::opencl::from_word<Value>(move(word) | (sizeof value > 4 ? move(word >> 32) << 32 : 0)); \
  }

#endif

PC_WORD bool __syncthreads_or(bool condition) { return __syncthreads_count(condition) != 0; }

PC_SHUFFLE_WORD(__shfl_sync, "idx", opencl::source_in_group)
PC_SHUFFLE_WORD(__shfl_up_sync, "up", source_of_shuffle_up)
PC_SHUFFLE_WORD(__shfl_down_sync, "down", source_of_shuffle_down)
PC_SHUFFLE_WORD(__shfl_xor_sync, "bfly", source_of_shuffle_xor)
