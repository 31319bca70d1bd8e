#pragma once

#include <fpu_control.h>

#include <cfenv>
#include <optional>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace percuda::threads {

// Gives this thread IEEE's default arithmetic for as long as it lives: rounding to nearest, subnormal
// numbers, and no traps. Audio code and libraries built with -ffast-math leave other modes behind.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    if (is_in_force()) return;
    std::fegetenv(&before_.emplace());
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() {
    if (before_) std::fesetenv(&*before_);
  }

 private:
  // The registers are read directly, since fegetenv takes a tenth of a small call's time.
  static bool is_in_force() {
#ifdef __x86_64__
    if ((_mm_getcsr() & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK) return false;
#endif
    fpu_control_t control = 0;
    _FPU_GETCW(control);
    return control == _FPU_DEFAULT;
  }

  std::optional<std::fenv_t> before_;
};

}  // namespace percuda::threads
