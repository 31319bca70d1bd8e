#pragma once

// POSIX's Bessel functions of orders 0 and 1, which OpenCL C lacks.

namespace pc::opencl {

struct Bessel {
  double first_kind;
  double second_kind;
};

constexpr double pi = 3.141592653589793;

// Hankel's expansion. From 25 on, its terms fall below the last bit before they grow again.
PC_WORD Bessel bessel_of_large(int order, double x) {
  double even = 0;
  double odd = 0;
  double term = 1;
  for (int k = 0; k < 24; ++k) {
    (k % 2 == 0 ? even : odd) += k % 4 < 2 ? term : -term;
    term *= (4 * order * order - (2 * k + 1) * (2 * k + 1)) / (8 * (k + 1) * x);
  }
  const double sum = ::sin(x) + ::cos(x);
  const double difference = ::sin(x) - ::cos(x);
  const double cosine = order == 0 ? sum : difference;
  const double sine = order == 0 ? difference : -sum;
  const double scale = 1 / (::sqrt(pi) * ::sqrt(x));
  return {scale * (even * cosine - odd * sine), scale * (even * sine + odd * cosine)};
}

// Miller's recurrence gives the first kind of all orders, and Neumann's series the second kind from those.
PC_WORD Bessel bessel_of_small(int order, double x) {
  constexpr double euler = 0.5772156649015329;
  const double logarithm = ::log(x) - ::log(2.0) + euler;
  if (x < 0x1p-32) return order == 0 ? Bessel{1, 2 / pi * logarithm} : Bessel{x / 2, -2 / pi / x};
  double even = 0x1p-900;
  double odd = 0;
  double norm = 0;
  double series = 0;
  for (int k = 12 + static_cast<int>(x + ::sqrt(x)); k > 0; --k) {
    const double sign = k % 2 == 0 ? 1 : -1;
    const double odd_below = 4 * k / x * even - odd;
    norm += 2 * even;
    series += sign / k * (order == 0 ? -2 * even : odd_below - odd);
    odd = odd_below;
    even = (4 * k - 2) / x * odd - even;
  }
  norm += even;
  const double first = (order == 0 ? even : odd) / norm;
  return {first, 2 / pi * (logarithm * first + series / norm - (order == 0 ? 0 : even / norm / x))};
}

PC_WORD Bessel bessel(int order, double x) {
  if (x == __builtin_inf()) return {};
  return x < 25 ? bessel_of_small(order, x) : bessel_of_large(order, x);
}

}  // namespace pc::opencl

PC_WORD double j0(double x) { return pc::opencl::bessel(0, fabs(x)).first_kind; }
PC_WORD double j1(double x) { return copysign(1, x) * pc::opencl::bessel(1, fabs(x)).first_kind; }
PC_WORD double y0(double x) { return x < 0 ? sqrt(x) : pc::opencl::bessel(0, x).second_kind; }
PC_WORD double y1(double x) { return x < 0 ? sqrt(x) : pc::opencl::bessel(1, fabs(x)).second_kind; }
PC_WORD float j0f(float x) { return j0(x); }
PC_WORD float j1f(float x) { return j1(x); }
PC_WORD float y0f(float x) { return y0(x); }
PC_WORD float y1f(float x) { return y1(x); }
