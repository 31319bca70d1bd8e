#include "runtime/handwritten/c_library.hpp"

#include <array>

namespace percuda::handwritten {

// As the toolkit's own headers have them.
constexpr const char* const integer_types = R"(
typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long long int64_t, intptr_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t;
typedef unsigned long long uint64_t, uintptr_t; typedef unsigned long size_t; typedef long ptrdiff_t;
namespace std {
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t; using ::intptr_t; using ::ptrdiff_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t; using ::uintptr_t; using ::size_t;
}
)";

namespace {

constexpr const char* stdint_h = R"(#pragma once
#include <stddef.h>
#define INT8_MAX 0x7f
#define INT8_MIN (-INT8_MAX - 1)
#define UINT8_MAX 0xff
#define INT16_MAX 0x7fff
#define INT16_MIN (-INT16_MAX - 1)
#define UINT16_MAX 0xffff
#define INT32_MAX 0x7fffffff
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 0xffffffffU
#define INT64_MAX 0x7fffffffffffffffLL
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 0xffffffffffffffffULL
#define SIZE_MAX 0xffffffffffffffffUL
#define PTRDIFF_MAX 0x7fffffffffffffffL
#define INTPTR_MAX INT64_MAX
#define UINTPTR_MAX UINT64_MAX
#define INT32_C(number) number
#define UINT32_C(number) number##U
#define INT64_C(number) number##LL
#define UINT64_C(number) number##ULL
)";

constexpr const char* limits_h = R"(#pragma once
#define CHAR_BIT 8
#define SCHAR_MAX 0x7f
#define SCHAR_MIN (-SCHAR_MAX - 1)
#define UCHAR_MAX 0xff
#define CHAR_MAX SCHAR_MAX
#define CHAR_MIN SCHAR_MIN
#define SHRT_MAX 0x7fff
#define SHRT_MIN (-SHRT_MAX - 1)
#define USHRT_MAX 0xffff
#define INT_MAX 0x7fffffff
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xffffffffU
#define LONG_MAX 0x7fffffffffffffffL
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 0xffffffffffffffffUL
#define LLONG_MAX 0x7fffffffffffffffLL
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 0xffffffffffffffffULL
)";

constexpr const char* float_h = R"(#pragma once
#define FLT_RADIX 2
#define FLT_DIG 6
#define FLT_MANT_DIG 24
#define FLT_MIN_EXP (-125)
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MAX_10_EXP 38
#define FLT_EPSILON 0x1p-23f
#define FLT_TRUE_MIN 0x1p-149f
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define DBL_DIG 15
#define DBL_MANT_DIG 53
#define DBL_MIN_EXP (-1021)
#define DBL_MAX_EXP 1024
#define DBL_MIN_10_EXP (-307)
#define DBL_MAX_10_EXP 308
#define DBL_EPSILON 0x1p-52
#define DBL_TRUE_MIN 0x1p-1074
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
)";

constexpr const char* math_h = R"(#pragma once
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define INFINITY (1.0f / 0.0f)
#define NAN (0.0f / 0.0f)
#define HUGE_VAL (1.0 / 0.0)
#define HUGE_VALF INFINITY
)";

constexpr const char* cmath = R"(#pragma once
#include <math.h>
#define PC_BOTH(name) using ::name, ::name##f;
namespace std {
using ::abs, ::isfinite, ::isinf, ::isnan, ::signbit;
PC_BOTH(acos) PC_BOTH(acosh) PC_BOTH(asin) PC_BOTH(asinh) PC_BOTH(atan) PC_BOTH(atan2) PC_BOTH(atanh)
PC_BOTH(cbrt) PC_BOTH(ceil) PC_BOTH(copysign) PC_BOTH(cos) PC_BOTH(cosh) PC_BOTH(erf) PC_BOTH(erfc)
PC_BOTH(exp) PC_BOTH(exp2) PC_BOTH(expm1) PC_BOTH(fabs) PC_BOTH(fdim) PC_BOTH(floor) PC_BOTH(fma)
PC_BOTH(fmax) PC_BOTH(fmin) PC_BOTH(fmod) PC_BOTH(frexp) PC_BOTH(hypot) PC_BOTH(ilogb) PC_BOTH(ldexp)
PC_BOTH(lgamma) PC_BOTH(llrint) PC_BOTH(llround) PC_BOTH(log) PC_BOTH(log10) PC_BOTH(log1p) PC_BOTH(log2)
PC_BOTH(logb) PC_BOTH(lrint) PC_BOTH(lround) PC_BOTH(modf) PC_BOTH(nearbyint) PC_BOTH(nextafter)
PC_BOTH(pow) PC_BOTH(remainder) PC_BOTH(remquo) PC_BOTH(rint) PC_BOTH(round) PC_BOTH(scalbn) PC_BOTH(sin)
PC_BOTH(sinh) PC_BOTH(sqrt) PC_BOTH(tan) PC_BOTH(tanh) PC_BOTH(tgamma) PC_BOTH(trunc)
}
#undef PC_BOTH
)";

constexpr const char* limits = R"(#pragma once
#include <float.h>
#include <math.h>
namespace std {
#define PC_LIMIT(name, value) __device__ static constexpr T name() { return value; }
template <class T> struct numeric_limits {
  static_assert(T(1) % 2 == 1, "numeric_limits is for integers, float and double");
  static constexpr bool is_integer = true, is_signed = T(-1) < T(0), has_infinity = false, has_quiet_NaN = false;
  static constexpr int digits = T(2) == T(1) ? 1 : 8 * sizeof(T) - is_signed;
  PC_LIMIT(max, (T(1) << (digits - 1)) - 1 + (T(1) << (digits - 1)))
  PC_LIMIT(min, is_signed ? -max() - 1 : 0) PC_LIMIT(lowest, min())
  PC_LIMIT(epsilon, 0) PC_LIMIT(denorm_min, 0) PC_LIMIT(infinity, 0) PC_LIMIT(quiet_NaN, 0)
};
#define PC_LIMITS(Type, P) template <> struct numeric_limits<Type> { using T = Type; \
  static constexpr bool is_integer = false, is_signed = true, has_infinity = true, has_quiet_NaN = true; \
  static constexpr int digits = P##_MANT_DIG, digits10 = P##_DIG; \
  PC_LIMIT(max, P##_MAX) PC_LIMIT(min, P##_MIN) PC_LIMIT(lowest, -P##_MAX) PC_LIMIT(epsilon, P##_EPSILON) \
  PC_LIMIT(denorm_min, P##_TRUE_MIN) PC_LIMIT(infinity, INFINITY) PC_LIMIT(quiet_NaN, NAN) };
PC_LIMITS(float, FLT)
PC_LIMITS(double, DBL)
#undef PC_LIMITS
#undef PC_LIMIT
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};
}
)";

constexpr std::array headers = std::to_array<cuda::Header>({
    {"assert.h", ""},
    {"cassert", ""},
    {"stdio.h", ""},
    {"cstdio", "namespace std { using ::printf; }\n"},
    {"stdlib.h", ""},
    {"cstdlib", "namespace std { using ::abs, ::labs, ::llabs, ::malloc, ::free; }\n"},
    {"string.h", ""},
    {"cstring", "namespace std { using ::memcpy, ::memset; }\n"},
    {"cuda.h", ""},
    {"cuda_runtime.h", "#include <limits.h>\n#include <math.h>\n"},
    {"device_launch_parameters.h", ""},
    {"stddef.h", integer_types},
    {"cstddef", integer_types},
    {"stdint.h", stdint_h},
    {"cstdint", "#include <stdint.h>\n"},
    {"math.h", math_h},
    {"cmath", cmath},
    {"float.h", float_h},
    {"cfloat", "#include <float.h>\n"},
    {"limits.h", limits_h},
    {"climits", "#include <limits.h>\n"},
    {"limits", limits},
});

}  // namespace

std::span<const cuda::Header> c_library_headers() { return headers; }

}  // namespace percuda::handwritten
