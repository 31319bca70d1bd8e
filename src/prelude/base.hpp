#pragma once

// The prelude is compiled into the interpreter and pasted above emitted code, so it includes no
// system header.

#ifdef __CUDACC__
#define PC_FUNCTION __host__ __device__ __forceinline__
#elif !defined(PC_FUNCTION)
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

// As an unsigned integer of its size.
template <class Value>
PC_FUNCTION auto bits_of(Value value) {
  if constexpr (sizeof(Value) == 1) {
    return bit_cast<u8>(value);
  } else if constexpr (sizeof(Value) == 2) {
    return bit_cast<u16>(value);
  } else if constexpr (sizeof(Value) == 4) {
    return bit_cast<u32>(value);
  } else if constexpr (sizeof(Value) == 8) {
    return bit_cast<u64>(value);
  } else {
    return value;
  }
}

template <class Value>
inline constexpr bool is_fraction = false;
template <>
inline constexpr bool is_fraction<float> = true;
template <>
inline constexpr bool is_fraction<double> = true;

}  // namespace pc
