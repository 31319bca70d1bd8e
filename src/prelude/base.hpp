#pragma once

// The prelude is compiled into the interpreter and pasted above emitted code, so it includes no
// system header.

#ifdef __CUDACC__
#define PC_FUNCTION __host__ __device__ __forceinline__
#else
#define PC_FUNCTION inline
#endif

namespace pc {

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;
// Holds any of perl's integers, -2**63 to 2**64 - 1.
using i128 = __int128;

template <class To, class From>
PC_FUNCTION To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From), "the types differ in size");
  To to;
#ifdef __CUDACC__
  memcpy(&to, &from, sizeof to);
#else
  __builtin_memcpy(&to, &from, sizeof to);
#endif
  return to;
}

}  // namespace pc
