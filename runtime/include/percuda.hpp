// PerCUDA's C++ interface. It is all inline, over percuda.h, whose rules on threads and processes hold here
// too. Failures throw percuda::Error, except where a comment says otherwise. An object that was moved from
// may only be assigned or destroyed.
#pragma once

#if __cplusplus < 202002L
#error "percuda.hpp needs C++20; percuda.h works with any C or C++"
#endif

#include "percuda/arrays.hpp"
#include "percuda/call.hpp"
#include "percuda/error.hpp"
#include "percuda/kernel.hpp"
#include "percuda/settings.hpp"
#include "percuda/value.hpp"
