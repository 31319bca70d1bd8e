#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

#define PC_INLINE static inline __attribute__((always_inline))

// Where a kernel hears of a stop, where its blocks work together, and where it prints. Each may be null.
#define PC_RECORD_PARAMETERS __global char* pc_signals, __global char* pc_board, __global char* pc_log
#define PC_RECORDS pc_signals, pc_board, pc_log
#define PC_SIGNALS() pc_signals
#define PC_BOARD() pc_board
#define PC_LOG() pc_log
#define PC_DYNAMIC_SHARED_BYTES() dynamic_shared_bytes

#ifdef PC_OPENCL_WITHOUT_WARPS
#define PC_HIDE(word)
#define pc_fence() mem_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)
#else
#define PC_HIDE(word) __asm__ volatile("" : "+r"(word))
#define pc_fence() __asm__ volatile("membar.gl;" : : : "memory")
#endif

// ---- Pointers into any kind of memory. A global one is its address, and the others have a tag. ----

// The volatile copy keeps a local address out of constant expressions, on which PoCL crashes.
#define PC_TAGGED(space, tag)                                                                           \
  PC_INLINE ulong pc_any_of_##space(__##space char* bytes) {                                            \
    if (tag != 1) return (size_t)bytes | (ulong)tag << 61;                                              \
    __##space char* volatile copy = bytes;                                                              \
    return (size_t)copy | (ulong)tag << 61;                                                             \
  }                                                                                                     \
  PC_INLINE bool pc_is_##space(ulong any) { return any >> 61 == tag; }                                  \
  PC_INLINE __##space char* pc_##space##_of_any(ulong any) {                                            \
    return (__##space char*)(size_t)(any ^ (ulong)tag << 61);                                           \
  }
PC_TAGGED(global, 0)
PC_TAGGED(local, 1)
PC_TAGGED(private, 2)
PC_TAGGED(constant, 3)

// ---- Floats ----

// NVIDIA's assembler fuses any product that has no rounding of its own.
#ifdef PC_NVIDIA
#define PC_PRODUCT(ptx, constraint) \
  __asm__("mul.rn." ptx " %0, %1, %2;" : "=" constraint(product) : constraint(left), constraint(right))
#define PC_RETURN_FUSED return fma(left, right, addend)
#define PC_FETCH_ADD(space, type, bits, swap, ptx_space, ptx, constraint)                               \
  __asm__ volatile("atom." ptx_space ".add." ptx " %0, [%1], %2;"                                           \
               : "=" constraint(old) : "l"((ulong)(size_t)element), constraint(amount) : "memory")
#else
#define PC_PRODUCT(ptx, constraint) product = left * right
// `fma` is very slow where the hardware lacks it.
#define PC_RETURN_FUSED _Pragma("OPENCL FP_CONTRACT ON") return left * right + addend
#define PC_FETCH_ADD(space, type, bits, swap, ptx_space, ptx, constraint)                               \
  do old = *element;                                                                                    \
  while (swap((volatile space bits*)element, as_##bits(old), as_##bits(old + amount)) != as_##bits(old))
#endif

#define PC_FLOATS(type, bits, swap, ptx, constraint)                                     \
  PC_INLINE type pc_multiply_##type(type left, type right) {                             \
    type product;                                                                        \
    PC_PRODUCT(ptx, constraint);                                                         \
    return product;                                                                      \
  }                                                                                      \
  PC_INLINE type pc_fuse_##type(type left, type right, type addend) {                    \
    PC_RETURN_FUSED;                                                                     \
  }                                                                                      \
  PC_INLINE type pc_add_global_##type(volatile __global type* element, type amount) {    \
    type old;                                                                            \
    PC_FETCH_ADD(__global, type, bits, swap, "global", ptx, constraint);                 \
    return old;                                                                          \
  }                                                                                      \
  PC_INLINE type pc_add_local_##type(volatile __local type* element, type amount) {      \
    type old;                                                                            \
    PC_FETCH_ADD(__local, type, bits, swap, "shared", ptx, constraint);                  \
    return old;                                                                          \
  }

PC_FLOATS(float, int, atomic_cmpxchg, "f32", "f")

#ifdef PC_DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
PC_FLOATS(double, long, atom_cmpxchg, "f64", "d")
#endif

// A quotient or a root in doubles rounds to the right float.
#if defined(PC_DOUBLES) && !defined(PC_ROUNDS_FLOATS)
#define pc_divide_float(left, right) ((float)((double)(left) / (right)))
#define pc_root_of_float(value) ((float)sqrt((double)(value)))
#else
#define pc_divide_float(left, right) ((left) / (right))
#define pc_root_of_float sqrt
#endif

// ---- Integers of 128 bits, with the low word first ----

typedef ulong2 pc_wide;

PC_INLINE pc_wide pc_wide_of_ulong(ulong value) { return (pc_wide)(value, 0UL); }
PC_INLINE pc_wide pc_wide_of_long(long value) { return (pc_wide)((ulong)value, (ulong)(value >> 63)); }
PC_INLINE pc_wide pc_wide_add(pc_wide a, pc_wide b) {
  return (pc_wide)(a.x + b.x, a.y + b.y + (a.x + b.x < a.x));
}
PC_INLINE pc_wide pc_wide_sub(pc_wide a, pc_wide b) { return (pc_wide)(a.x - b.x, a.y - b.y - (a.x < b.x)); }
PC_INLINE pc_wide pc_wide_mul(pc_wide a, pc_wide b) {
  return (pc_wide)(a.x * b.x, mul_hi(a.x, b.x) + a.x * b.y + a.y * b.x);
}

PC_INLINE pc_wide pc_wide_shl(pc_wide a, pc_wide by) {
  return by.x >= 64 ? (pc_wide)(0UL, a.x << (by.x - 64))
                    : (pc_wide)(a.x << by.x, a.y << by.x | a.x >> 1 >> (63 - by.x));
}
PC_INLINE pc_wide pc_wide_lshr(pc_wide a, pc_wide by) {
  return by.x >= 64 ? (pc_wide)(a.y >> (by.x - 64), 0UL)
                    : (pc_wide)(a.x >> by.x | a.y << 1 << (63 - by.x), a.y >> by.x);
}
PC_INLINE pc_wide pc_wide_ashr(pc_wide a, pc_wide by) {
  const ulong sign = (long)a.y >> 63;
  return pc_wide_lshr(a ^ sign, by) ^ sign;
}

PC_INLINE int pc_wide_ucmp(pc_wide a, pc_wide b) {
  return a.y != b.y ? (a.y < b.y ? -1 : 1) : a.x != b.x ? (a.x < b.x ? -1 : 1) : 0;
}
PC_INLINE int pc_wide_scmp(pc_wide a, pc_wide b) {
  const pc_wide sign = (pc_wide)(0UL, 1UL << 63);
  return pc_wide_ucmp(a ^ sign, b ^ sign);
}
PC_INLINE pc_wide pc_wide_smin(pc_wide a, pc_wide b) { return pc_wide_scmp(a, b) < 0 ? a : b; }
PC_INLINE pc_wide pc_wide_smax(pc_wide a, pc_wide b) { return pc_wide_scmp(a, b) > 0 ? a : b; }
PC_INLINE pc_wide pc_wide_umin(pc_wide a, pc_wide b) { return pc_wide_ucmp(a, b) < 0 ? a : b; }
PC_INLINE pc_wide pc_wide_umax(pc_wide a, pc_wide b) { return pc_wide_ucmp(a, b) > 0 ? a : b; }
PC_INLINE pc_wide pc_wide_negated_if(pc_wide a, bool flips) {
  return flips ? pc_wide_sub((pc_wide)(0), a) : a;
}
PC_INLINE pc_wide pc_wide_abs(pc_wide a, bool unused) { return pc_wide_negated_if(a, (long)a.y < 0); }

PC_INLINE pc_wide pc_wide_udiv(pc_wide a, pc_wide b) {
  if ((a.y | b.y) == 0) return pc_wide_of_ulong(a.x / b.x);
  pc_wide quotient = (pc_wide)(0);
  for (int bit = 127; bit >= 0; --bit) {
    const pc_wide by = pc_wide_of_ulong(bit);
    if (pc_wide_ucmp(pc_wide_lshr(a, by), b) < 0) continue;
    a = pc_wide_sub(a, pc_wide_shl(b, by));
    quotient |= pc_wide_shl(pc_wide_of_ulong(1), by);
  }
  return quotient;
}
PC_INLINE pc_wide pc_wide_sdiv(pc_wide a, pc_wide b) {
  return pc_wide_negated_if(pc_wide_udiv(pc_wide_abs(a, 0), pc_wide_abs(b, 0)), (long)(a.y ^ b.y) < 0);
}
PC_INLINE pc_wide pc_wide_urem(pc_wide a, pc_wide b) {
  return pc_wide_sub(a, pc_wide_mul(pc_wide_udiv(a, b), b));
}
PC_INLINE pc_wide pc_wide_srem(pc_wide a, pc_wide b) {
  return pc_wide_sub(a, pc_wide_mul(pc_wide_sdiv(a, b), b));
}

PC_INLINE ulong pc_reverse_bits(ulong bits) {
  ulong reversed = 0;
  for (int bit = 0; bit < 64; ++bit) reversed |= (bits >> bit & 1) << (63 - bit);
  return reversed;
}

#define pc_barrier_together() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

