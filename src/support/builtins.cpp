#include "src/support/builtins.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace percuda {
namespace {

template <double (*Function)(double)>
double unary(const Builtin::Arguments& arguments) {
  return Function(arguments[0]);
}

template <double (*Function)(double, double)>
double binary(const Builtin::Arguments& arguments) {
  return Function(arguments[0], arguments[1]);
}

double fused_multiply_add(const Builtin::Arguments& arguments) {
  return std::fma(arguments[0], arguments[1], arguments[2]);
}

// std::lgamma writes the sign to a global, which threads would share.
double log_gamma(double argument) {
  int sign = 0;
  return lgamma_r(argument, &sign);
}

constexpr std::array table{
    Builtin{"sqrt", 1, "sqrt", unary<std::sqrt>, Domain::NotNegative},
    Builtin{"log", 1, "log", unary<std::log>, Domain::Positive},
    Builtin{"exp", 1, "exp", unary<std::exp>},
    Builtin{"sin", 1, "sin", unary<std::sin>},
    Builtin{"cos", 1, "cos", unary<std::cos>},
    Builtin{"atan2", 2, "atan2", binary<std::atan2>},
    Builtin{"POSIX::acos", 1, "acos", unary<std::acos>},
    Builtin{"POSIX::acosh", 1, "acosh", unary<std::acosh>},
    Builtin{"POSIX::asin", 1, "asin", unary<std::asin>},
    Builtin{"POSIX::asinh", 1, "asinh", unary<std::asinh>},
    Builtin{"POSIX::atan", 1, "atan", unary<std::atan>},
    Builtin{"POSIX::atanh", 1, "atanh", unary<std::atanh>},
    Builtin{"POSIX::cbrt", 1, "cbrt", unary<std::cbrt>},
    Builtin{"POSIX::ceil", 1, "ceil", unary<std::ceil>},
    Builtin{"POSIX::cosh", 1, "cosh", unary<std::cosh>},
    Builtin{"POSIX::erf", 1, "erf", unary<std::erf>},
    Builtin{"POSIX::erfc", 1, "erfc", unary<std::erfc>},
    Builtin{"POSIX::expm1", 1, "expm1", unary<std::expm1>},
    Builtin{"POSIX::fabs", 1, "fabs", unary<std::fabs>},
    Builtin{"POSIX::floor", 1, "floor", unary<std::floor>},
    Builtin{"POSIX::log10", 1, "log10", unary<std::log10>},
    Builtin{"POSIX::log1p", 1, "log1p", unary<std::log1p>},
    Builtin{"POSIX::log2", 1, "log2", unary<std::log2>},
    Builtin{"POSIX::logb", 1, "logb", unary<std::logb>},
    Builtin{"POSIX::nearbyint", 1, "nearbyint", unary<std::nearbyint>},
    Builtin{"POSIX::rint", 1, "rint", unary<std::rint>},
    Builtin{"POSIX::round", 1, "round", unary<std::round>},
    Builtin{"POSIX::sinh", 1, "sinh", unary<std::sinh>},
    Builtin{"POSIX::tan", 1, "tan", unary<std::tan>},
    Builtin{"POSIX::tanh", 1, "tanh", unary<std::tanh>},
    Builtin{"POSIX::tgamma", 1, "tgamma", unary<std::tgamma>},
    Builtin{"POSIX::trunc", 1, "trunc", unary<std::trunc>},
    Builtin{"POSIX::lgamma", 1, "lgamma", unary<log_gamma>},
    Builtin{"POSIX::j0", 1, "j0", unary<::j0>},
    Builtin{"POSIX::j1", 1, "j1", unary<::j1>},
    Builtin{"POSIX::y0", 1, "y0", unary<::y0>},
    Builtin{"POSIX::y1", 1, "y1", unary<::y1>},
    Builtin{"POSIX::copysign", 2, "copysign", binary<std::copysign>},
    Builtin{"POSIX::fdim", 2, "fdim", binary<std::fdim>},
    Builtin{"POSIX::fmax", 2, "fmax", binary<std::fmax>},
    Builtin{"POSIX::fmin", 2, "fmin", binary<std::fmin>},
    Builtin{"POSIX::fmod", 2, "fmod", binary<std::fmod>},
    Builtin{"POSIX::hypot", 2, "hypot", binary<std::hypot>},
    Builtin{"POSIX::nextafter", 2, "nextafter", binary<std::nextafter>},
    Builtin{"POSIX::remainder", 2, "remainder", binary<std::remainder>},
    Builtin{"POSIX::fma", 3, "fma", fused_multiply_add},
};

}  // namespace

std::span<const Builtin> builtins() { return table; }

const Builtin* find_builtin(std::string_view name) {
  const auto* found =
      std::find_if(table.begin(), table.end(), [&](const Builtin& row) { return row.name == name; });
  return found == table.end() ? nullptr : found;
}

}  // namespace percuda
